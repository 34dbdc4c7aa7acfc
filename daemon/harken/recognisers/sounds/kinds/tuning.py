"""The tuned values of kinds. A frame is 20 ms, and a step 80. An SVM scores its own sound near 1, and all that it was
trained against at -1 or less. They were chosen on the corpus and on game effects, both with the shipped data and with
a rebuild that lacks the enrolled classes. docs/sounds.md says what was in view."""

# Windows
WINDOW_FRAMES = 80
WINDOW_EVERY_STEPS = 2
HANGOVER_STEPS = 10  # long enough for the shortest sound to reach the middle of a window
AGE_FRAMES = 18, 52  # a window counts only if its sound's centre of weight is this old: not just begun, not leaving
DEPTH_DB = 35  # below the window's peak, at which a frame has no weight left
MASK_DB, MASK_DECAY_DB_PER_STEP = 15, 0.16  # what is this much fainter than a recent sound is its echo or breath
CONTEXT_STEPS = 80  # whose levels say how loud the room has been

# What is too faint, for this microphone
FAINT_DB, NEVER_FAINT_DBFS = 30, -50.0  # below the loudest that it hears; and a level that always counts
FIRST_LOUDEST_DBFS = -70.0
LOUDEST_RISE_DB, LOUDEST_FADE_DB = 4.0, 1e-4  # in a step, at most: one tap does little, and it fades 4.5 dB an hour

# Listening
JUDGED_SCORE = -1.2  # of the first stage, less the doubt of a busy room, from which the second is asked
VIEW_SHARES = 0.25, 0.15, 0.6  # of a judged score: statistics, Fisher score, and the network's point
CENTRAL_SHARE = 0.3  # of the last, that the cosine with the kind's centre has, beside the SVM
CENTRAL_COSINE, SCORE_PER_COSINE, CENTRAL_LEAD = 0.72, 3.0, 0.5  # that scores 0; the slope; the most above the SVM
SPEECHINESS, OWN_SPEECHINESS_SHARE = 3.0, 0.9  # that any kind may have, or this quantile of its own windows
SCORE_PER_SPEECHINESS = 0.15  # is taken for each further unit; most speech has 10 to 25
LENGTH_FRAMES, SCORE_PER_DOUBLING = (12, 25, 68), 0.17  # a loud part costs this, from the middle length, within those
UNFINISHED_SCORE, UNFINISHED_FRAMES, PAUSE_FRAMES = 0.35, 70, 10  # is taken from so young a sound, until such a pause
RIVAL_SHARE = 0.75  # of what the next kind scores above -1, which is taken from the best; a quarter fewer wrong events
SHIPPED_RIVAL_SHARE = 0.75  # the same of its shipped rivals; at 0.5, a dog enrolled alone fired on 2 of 8 roosters
SMOOTHED_WINDOWS, SMOOTHED_FRAMES = 3, 32  # a score is the mean of the last few that are so recent, and of two at least
LOWEST_SCORE = -1.2  # that counts in the mean
BUSY_SCORE, BUSY_DB = 0.5, (5, 20)  # is taken from a window that rises so little above the room; nothing, if so much
GOING_ON_BUSY_SCORE = 0.15  # in its place while a sound goes on, since a long one is itself the room
FAINT_SCORE, UNUSUALLY_FAINT_DB = 1.3, 35  # is taken from one so far below the kind's clips; with 1.15, rustles fired
QUIET_FAINT_SCORE = 0.3  # in its place once such a one has fired, which shows that the microphone is quiet
EVIDENCE_PER_SCORE = 6.0
LEAST_SCORE = -0.9  # below this nothing is proposed at any sensitivity, since all noise scores about -1
GOES_ON_SCORE = -0.7  # while a sound goes on, less is enough to continue it
INTERRUPTS_SCORE = 0.8  # and more is needed to start another
HOLD_FRAMES = 50  # after a sound, for which the gate stays open

# Restrikes, chosen on real coughs and barks. With these, coughs fired a sneeze or a dog under half as often.
STRIKE_WITHIN_DB, RESTRIKE_WITHIN_DB = 4, 15  # of the loudest frame; the second is also the largest rise that counts
RISE_FRAMES, RESTRIKE_FRAMES = 3, 25  # in which a strike rises, and after the first within which another counts
BURST_FRAMES = 20  # of full weight, below which a window holds bursts; at 25, more were missed and no cough less fired
RESTRIKE_CLEAR_DB = 25, 35  # above the room, over which the doubt sets in; without this, 3.5% more were missed in talk
RESTRIKE_SLACK_DB = 2  # that is free, beyond the clip that strikes again the most; at 3.5, more coughs fired
SCORE_PER_RESTRIKE_DB, MOST_RESTRIKE_SCORE = 0.3, 1.3  # the second lets a plain double bark still be a bark
RESTRUCK_SCORE = -0.8  # the least that is left: just below any threshold, so it is a near miss that can be marked right

# Thresholds
CHANCE_RUN = 24  # held-out windows in a row, of which only the best counts, so that no one recording sets a tail
CHANCE_RANK = 10  # the run, counted from the best, at which a kind's tail starts
CHANCE_DISCOUNT = 0.15  # from a held-out score, for the smoothing and doubts that it lacks; 0.05 missed 4% more
CHANCE_SPREAD = 0.15  # of every tail. A fitted one is set by a single recording, and runs past any score that occurs
LOWEST_THRESHOLD = -0.76  # at which other sounds, which come closer than speech and music, give 3% of wrong events
HIGHEST_THRESHOLD = 0.2  # beyond this a kind would find little but its own clips

# Copies
CLEAR_DB = 15  # from the sound down to the noise, at least
LOUD_DB = 12  # a window whose peak is further below the clip's holds the clip's background, not its sound
COPIES_SECONDS, MOST_COPIES = 500, 16  # of audio that one sound's copies add up to, and the copies of each clip
OTHERS_SECONDS = 100  # the same for each group of clips that is no kind
# How much faster or slower a copy is, at most. A kind's stand in for larger and smaller sources, and missed a fifth
# less than with the first value. A wrong clip's and the shipped ones stay near.
NEAR_OCTAVES, FAR_OCTAVES = 0.15, 0.5

# Fitting
WINDOWS_PER_SOUND = 400
SAME_SOUND_SHARE = 0.1  # if more of a kind's windows are nearest to one shipped sound, the user enrolled that sound
NEAREST_SHARE = 0.05  # of the other shipped sounds' windows, which may be that sound under another name
RIVALS, RIVAL_WINDOWS = 3, 30  # shipped sounds that stand in as a kind's rivals, of those with so many windows
KERNEL_GAMMA = 0.7  # on the squared distance, in units of the total variance
LEARNT_GAMMA = 0.35  # the same for the network's unit vectors; 0.8 missed 2% more
SVM_PENALTY, WRONG_WEIGHT = 1.0, 40.0  # the second multiplies it for the windows of a wrong clip
MINING_ROUNDS, NEGATIVES_PER_ROUND = 3, 400  # each round takes in the negatives that the last one got most wrong
MINED_SCORE = -0.95  # and there is no further round once none scores above this
STRANGERS = 500  # made-up negatives that are far from everything

# Speech or not
NEIGHBOURS, VOTING_EVERY = 10, 2  # shipped windows that vote, on every so many windows of a take
VOTED_TAKES = 3
SPEECH_SHARE = 0.55  # of the votes, below which takes are plainly not speech; 230 real commands had 0.73 or more
