"""The tuned values of kinds. A frame is 20 ms, and a step 80. An SVM scores its own sound near 1, and all that it was
trained against at -1 or less. They were chosen on the odd scenes and the odd background files of the corpus, and on
game effects, with the enrolled classes kept from the network and the shipped windows. BUSY_SCORE and CHANCE_DISCOUNT
were set with all the music in view, and FAINT_SCORE with all the household noise."""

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
VIEW_SHARES = 0.3, 0.3, 0.4  # of a judged score: statistics, Fisher score, and the network's point
RIVAL_SHARE = 0.5  # of what the next kind scores above -1, which is taken from the best; a sixth fewer wrong labels
SHIPPED_RIVAL_SHARE = 0.75  # the same of its shipped rivals; at 0.5, a dog enrolled alone fired on 2 of 8 roosters
SMOOTHED_WINDOWS, SMOOTHED_FRAMES = 3, 32  # a score is the mean of the last few that are so recent, and of two at least
LOWEST_SCORE = -1.2  # that counts in the mean
BUSY_SCORE, BUSY_DB = 0.5, (5, 20)  # is taken from a window that rises so little above the room; nothing, if so much
GOING_ON_BUSY_SCORE = 0.15  # in its place while a sound goes on, since a long one is itself the room
FAINT_SCORE, UNUSUALLY_FAINT_DB = 0.7, 35  # is taken from one that is so far below the kind's clips
QUIET_FAINT_SCORE = 0.4  # in its place once such a one has fired, which shows that the microphone is quiet
EVIDENCE_PER_SCORE = 6.0
LEAST_SCORE = -0.8  # below this nothing is proposed at any sensitivity, since all noise scores about -1
GOES_ON_SCORE = -0.7  # while a sound goes on, less is enough to continue it
INTERRUPTS_SCORE = 0.4  # and more is needed to start another
HOLD_FRAMES = 50  # after a sound, for which the gate stays open

# Thresholds
CHANCE_RANK = 10  # the held-out window, counted from the best, at which a kind's tail starts
CHANCE_DISCOUNT = 0.15  # from a held-out score, for the smoothing and doubts that it lacks; 0.05 missed 4% more
CHANCE_SPREAD = 0.15  # of every tail. A fitted one is set by a single recording, and runs past any score that occurs
LOWEST_THRESHOLD = -0.65  # at which other sounds, which come closer than speech and music, give 5% of wrong events
HIGHEST_THRESHOLD = 0.2  # beyond this a kind would find little but its own clips

# Copies
CLEAR_DB = 15  # from the sound down to the noise, at least
LOUD_DB = 12  # a window whose peak is further below the clip's holds the clip's background, not its sound
COPIES_SECONDS, MOST_COPIES = 500, 16  # of audio that one sound's copies add up to, and the copies of each clip
OTHERS_SECONDS = 100  # the same for each group of clips that is no kind

# Fitting
WINDOWS_PER_SOUND = 400
SAME_SOUND_SHARE = 0.1  # if more of a kind's windows are nearest to one shipped sound, the user enrolled that sound
NEAREST_SHARE = 0.05  # of the other shipped sounds' windows, which may be that sound under another name
RIVALS, RIVAL_WINDOWS = 3, 30  # shipped sounds that stand in as a kind's rivals, of those with so many windows
KERNEL_GAMMA = 0.7  # on the squared distance, in units of the total variance
LEARNT_GAMMA = 0.8  # the same for the network's unit vectors
SVM_PENALTY, WRONG_WEIGHT = 1.0, 40.0  # the second multiplies it for the windows of a wrong clip
MINING_ROUNDS, NEGATIVES_PER_ROUND = 3, 400  # each round takes in the negatives that the last one got most wrong
MINED_SCORE = -0.95  # and there is no further round once none scores above this
STRANGERS = 500  # made-up negatives that are far from everything

# Speech or not
NEIGHBOURS, VOTING_EVERY = 10, 2  # shipped windows that vote, on every so many windows of a take
VOTED_TAKES = 3
SPEECH_SHARE = 0.4  # of the votes, below which takes are plainly not speech; 99 real commands had 0.67 or more
