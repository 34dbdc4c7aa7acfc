"""The tuned values of recorded commands. A frame is 20 ms.

A distance is DTW's mean cost. A score is the verifier's: the takes and their copies get 1, and the negatives 0.
"""

# Trimming a take
CONTEXT_FRAMES = 20  # that are kept on each side of the command
MAYBE_SPEECH_LOGIT, CERTAIN_SPEECH_LOGIT = -1.0, 1.5
SPEECH_RANGE_DB = 30.0  # below the loudest speech, that still belongs to it
LEAST_CONTRAST_DB = 6.0  # between the command and the quiet around it
# By its end a word has fallen this far below its loudest. That flags none of 213 real takes, and 173 of 210 cut short.
FADED_DB = 20.0
SHORTEST_WORD_FRAMES = 5
SHORT_PAUSE_FRAMES = 25  # after which any sound still belongs to the command
LONGEST_PAUSE_FRAMES = 36  # and after which weighty speech does; in a longer pause the detector's gate would shut
UNRELATED_PAUSE_FRAMES = 75
WEIGHTY_SHARE = 0.25  # of the main burst's summed amplitude
REPEAT_DISTANCE = 0.3  # below which two bursts are the same words
VOWEL_BANDS = slice(4, 28)
SWELL_DB, SWELL_RANGE_DB = 4.0, 19.0  # the rise that makes a syllable, and how far below the loudest one may lie

# Grouping takes. Two are the same words if they are closer than a limit, which depends on how far apart a command's
# takes usually are: little for one person's, and much for a crowd's. Farther apart than any crowd's, they differ.
USUAL_DISTANCES, SAME_WORDS_DISTANCES = (0.1, 0.2, 0.33, 0.54, 0.55), (0.36, 0.48, 0.8, 0.8, 0.48)
MOST_REFERENCES = 3
CENTRES_TRIED = 12  # takes that are tried as the centre of a group

# Copies
EXAMPLES = 60  # takes and their copies, however many takes there are; 39 missed a fifth more in noise
COPY_SPEEDS = (0.92, 1.08)  # wider, or with a second voice, the template blurs and nothing is gained
COPY_SNR_DB = (4.0, 24.0)
CLIP_EVERY, CLIP_LEVEL = 9, 0.02  # one copy in nine is clipped, at two thirds of its RMS
COPY_ROOM_SHARE = 0.65
COPY_MARGIN_FRAMES = 8  # on each side of the command, in which a match may start or end

# Templates
TEMPLATE_MARGIN_FRAMES = 1  # on each side of the command
VOICE_AGREEMENTS = (0.55, 0.75)  # the cosine between takes' voices: from a crowd, and from one person
# Slow, careful takes also get a brisk template. A change is the distance between a frame's two neighbours.
SLOW_FRAMES, SLOW_CHANGE = 45, 0.44  # the takes are slow if they are longer than the first and change less
EASY_CHANGE, STEADY_SHARE = 0.8, 0.3  # a frame keeps this share of its time, and more the more it changes
PART_DISTANCE = 0.33  # below which a command is found inside another
LEAST_REST_FRAMES = 8  # of that other, which it must leave over
SHORT_FRAMES, SHORT_SYLLABLE_FRAMES = 24, 45  # below which any command is short, and one of a single syllable

# Mining negatives
SHIPPED_MATCHES = 400
MATCHES_APART_FRAMES = 10  # What the user refused counts at every end instead, as the detector tries each.
RIVALS = 4  # the nearest other commands, which a verifier learns to reject
RIVAL_DISTANCE = 0.6  # one that is farther teaches it nothing
SAMPLE_COPIES = 9  # of each command, that are kept for that
BACKGROUND_MATCHES = 200
SAID_SHARE = 0.5  # of the way from the takes down to the least score; background above it is the command itself
CLOSE_SCORE = 0.15  # below the least score. Background above that is nudged down to it; down to 0 would cost commands.
# A match is in running speech if there are this many frames of speech in so many on its two sides together. That is
# more than the rest of a command of which only a part matched.
RUNNING_SPEECH_FRAMES, AROUND_FRAMES = 25, 100
DOUBTFUL_SCORE = 0.05  # background this close to the least score is named
WRONG_MATCHES, WRONG_COPIES = 8, 8  # of each wrong clip
HARDEST_WRONG_MATCHES = 160  # of all wrong clips together, that one round of fitting takes in

# Fitting
# Penalties for each template frame. With a quarter of the first two, it learnt the takes too well to hear guests.
NEGATIVE_RIDGE, MEMBER_RIDGE, REFUSED_RIDGE = 1.3, 0.65, 0.3
STEADY_WEIGHT, CHANGES_WEIGHT = (
    0.25,
    0.6,
)  # of the frames and of their changes; from 0.1 to 0.6, the first matters little
CHANGE_FRAMES = 4  # from 3 to 6 do about as well
BIAS_FREEDOM = 100.0  # makes the bias all but free of that penalty
DISTANCE_SHARE = 0.1  # of the score; the rest is the regression's
TAIL_RANKS = slice(5, 100)  # of the negatives; the very closest may be the command itself, said by chance
TYPICAL_RANKS = slice(50, None, 50)
WIDER_DISTANCE = 0.06  # beyond the first paper's threshold, which knows no guests and no television
JUST_BELOW_TAKES_SCORE = 0.05  # the least score stays this far below the weakest take
BELOW_TAKES_SCORE = 0.25  # and every bar this far, whatever was called wrong: a take's twin may have been
ABOVE_WRONG_SCORE = 0.15  # and otherwise this far above what was
ABOVE_BACKGROUND_SCORE = 0.03  # which is less, since the background may hold the command

# Likeness. The weights and scores were chosen together, for the fewest misses within the limits on wrong events.
# docs/accuracy.md says on which scenes.
LEAST_SCORE = 0.745  # the bar for takes from one person, whose own other words come closer than strangers' do
CROWD_SCORE = 0.21  # by which it is lower for takes from a crowd
CROWD_COSINES = (0.55, 0.7)  # takes that agree less than this are no crowd's, but mostly noise
USUAL_ALLOWANCE = 0.17  # that the command itself gets; for where only the verifier's score is known
BRIEF_FRAMES, BRIEF_SCORE = (20, 25), 0.02  # the briefest words need this much more
LONG_FRAMES = (20, 45)  # of speech: below the first a command is a word, and above the second a phrase
RIVAL_CLOSENESSES = (0.3, 0.8)  # on the way from chance matches to the examples, over which a rival shares words
RIVAL_LEAST_SCORE = 0.65  # up to which such a rival draws the bar
EVIDENCE_SCORE = 0.05  # above the bar, that makes one unit of evidence
SHORTFALL_WEIGHT = 0.5
TRANSITIONS_WEIGHT, USUAL_TRANSITIONS = 0.6, 0.6
DIP_WEIGHT, TELLING_DIP_WEIGHT = 0.4, 2.2
DIP_FRAMES = 6  # between one speech sound and two
# One person's phrase. They keep out the opposites in tests/speech, and miss the fewest real words joined in threes.
PHRASE_SHORTFALL_WEIGHT, PHRASE_NOISE_WEIGHT, PHRASE_CLARITY = 1.3, 1.55, 0.75
OWN_INTRUSION_WEIGHT, USUAL_OWN_INTRUSION = 0.57, 0.045
INTRUSION_WEIGHT, USUAL_INTRUSION = 2.8, 0.067  # for a guest
STRANGENESS_WEIGHT = 2.1  # of the squared distance between voices, beside the cosine of what is said
INTRUSION_FRAMES = 10  # a short word
CLARITY_WEIGHT, MOST_CLARITY = 0.15, 0.15  # silence is clearer than any speech, and must not gain by that
USUAL_CLARITY, MOST_SURENESS = 0.6, 1.2  # the encoder's on speech in a room, and how much more than that can count
SILENT_LOGIT, FREE_SILENT_SHARE = -2.0, 0.3  # of a match's speech, that may be silent at no cost
TIMBRE_WEIGHT, LEAST_TIMBRE = 1.3, 0.6  # a short word gains by sounding like the voice that recorded it
MOVEMENT_WEIGHT, USUAL_MOVEMENT = 0.9, 0.55
GUEST_OCTAVES = (0.03, 0.25)  # over which a voice becomes a guest's, by pitch and timbre together
OCTAVES_PER_TIMBRE = 0.4
GUEST_CLARITIES = (0.52, 0.65)
LEAST_PITCHED_FRAMES = 1.5
GUEST_SCORES = (0.24, 0.06)  # that a guest is allowed, for a word and for a phrase
SAME_TONES_OCTAVES, TONE_WEIGHT, TONE_VOICE = 0.16, 2.0, 0.55  # the melody counts in a voice more alike than the last
SAME_SOUND_COSINE = 0.4
ENROLLED_VOICE, VOICE_PER_OCTAVE = 0.62, 0.5
MOST_VOICES = 12  # takes whose voices are kept

# Calibration
HOME_SHARE = 0.13  # chance matches in an hour of a talkative home, as a part of those in an hour of the negatives
ALONE_SHARE = 0.1  # of chance matches, the part that has a pause on both sides
ALONE_EVIDENCE = 1.2  # that those pauses add
# Most matches that chance gives then fail the test of likeness. That adds evidence in running speech, between pauses,
# and between pauses for all but the briefest words.
LIKENESS_EVIDENCES = 0.4, 1.6, 2.5
FEW_COMMANDS, MANY_COMMANDS = 6, 24
CROWDING_SCORE = 0.03  # between those numbers, the least score grows by this much for each factor e

# Advice
CONFUSABLE_SCORE = 0.7
TYPICAL_ALARMS_PER_HOUR = 0.01  # one command's share of the budget, in a model of ten
OFTEN_MISSED_SHARE, WELL_HEARD_SHARE = 0.4, 0.75
MISFILED_SHARE = 0.7  # of a take's distance to its own command, below which it is clearly nearer to another
SAME_STRETCH_SECONDS = 1.0  # matches in the background that start closer than this are named once
TAKES_CHECKED = 20
