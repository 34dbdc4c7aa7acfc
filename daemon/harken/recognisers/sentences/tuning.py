"""The tuned values of typed sentences. A frame is 20 ms.

A frame's fit to a state is its logit for that state less its highest for any typical one, so 0 is perfect. A right
phoneme has about -1.5, and a wrong one -6. Scores and margins are sums over frames. Strength and soundness are log
odds. Unless a comment says otherwise, a value was chosen on the recordings that docs/sentences.md lists.
"""

# The network
MOST_NEIGHBOURS = 50  # phonemes beside a word's edge that each get a state; 4 misread a fifth more sentences
TYPICAL_STATES = 2000

# The search
SEARCH_ALLOWANCE = 4.0  # is added to each fit, so that a path grows for as long as the speech is its own
PHONEME_BONUS = 4.0  # without it, a state that lingers swallows short words
LONGEST_FALL = 25.0  # below its own best, at which a path is abandoned; 35 understood no more
LOWEST_SCORE = -8.0
LEAST_SCORE = 12.0  # of a finished sentence
BEAM = 35.0  # by which a path may trail the best one that started no sooner
# Beyond a crowd, the fall and the lowest score tighten in proportion, which saves work on other talk.
# A large graph is always crowded, so they stop at a least share, until a throng has to bound the work.
CROWD_TOKENS, LEAST_SQUEEZE, THRONG_TOKENS = 120, 0.3, 1500
END_MARGIN = 10.0  # by which every longer reading must trail before a sentence is settled
HESITATION_COST = 0.25  # a frame: an optional ending is awaited for 0.8 s, and the rest of a sentence for 2 s
AFTER_END_COST = 1.5  # a frame: a skip word is awaited for 0.14 s
LONGEST_GAP_FRAMES = 50  # for which an unfinished sentence outlasts the gate's shutting
LONGEST_SENTENCE_FRAMES = 750
TOUCH_FRAMES = 6  # that two sentences may share
PROMISING_SCORE, PROMISING_FALL = 95.0, 15.0  # of a path for which a recorded command waits; about two words

# Strength, against chance
LEAST_MEAN_GAIN = 0.0
BESIDE_FRAMES = 6  # on each side of a match, which the verifier also sees
SPEECH_PEAK_LOGIT, SPEECH_CLARITY = 5.0, 0.55  # nearly all commands reach these; dogs and babies do not
FAINT_COST, BLURRED_COST = 1.0, 20.0  # strength, for each 1 below them
FAR_DBFS, FAR_COSTS = (-85, -65, -45), (4, 1, 0)  # the strength that is lost; the first level is two bits of 16
SHORT_PHONEMES = 5  # up to which a sentence fires only alone
OUT_OF_PLACE_COST = 30.0  # evidence
TAIL_RANKS, GENUINE_RANKS = 30, 2  # of a label's matches in the negatives
USUAL_SPREAD, SPREADS = 1.0, (0.5, 1.5)
# Chance matches between pauses in an hour of a home, as a part of those in the negatives, which are mostly word-sized
# pieces. It is an estimate.
APART_SHARE = 0.002
# The lowest bars, which keep out household noise. Below the first, over 2% of events on digits are wrong.
LEAST_SHORT_STRENGTH, LEAST_STRENGTH, LEAST_STRENGTH_ANYWHERE = -0.05, 1.0, 2.0

# The second look
CLOSE_MARGIN, LEAST_REREAD_STRENGTH = 25.0, -1.0  # of a match that gets one
MOST_REREADINGS, REREAD_BESIDE_FRAMES = 8, 10  # the first bounds the delay
SCORE_PER_STRENGTH = 6.0  # in a reading's merit; 4 and 8 did alike, and 2 gained half as much
SAME_SCORE = 1.0  # by which two searches for one path can differ, since they prune differently

# Talk beside a sentence
SPEECH_LOGIT, RUN_ON_EDGE_FRAMES = 1.5, 5  # a drawn-out last vowel or its echo can fill those frames
TALK_WINDOW_FRAMES, TALK_FRAMES = 250, 100  # more speech than a few commands in a row hold
TALK_DB = 10.0
LONG_PAUSE_BEFORE_FRAMES, LONG_PAUSE_AFTER_FRAMES = 45, 28

# Soundness
LEAST_SOUNDNESS = 0.2  # as strict as leaves under 5% of the noisy coffee orders missed
SLOT_DOUBT, SMALL_WORD_TRUST, SMALL_PHONEMES = 1.25, 2.0, 2
TRUST_BY_STRENGTH = 3.0  # for each 1 of strength in a phoneme
LEAST_MARGIN, MARGIN_UNIT = 3.5, 2.0
MOST_OVERRUN, MOST_FAINT_OVERRUN, FAINT_PHONEMES = 40.0, 5.0, 3
SURE_EVIDENCE = 12.0  # with no overrun
DOUBTFUL_EVIDENCE = -1.0

# Teaching
BLEND_SHARPNESS = 1.0
PIECE_FRAMES = 4  # of a recorded word, for each unit; it can then be said in half the time
FORCING_GAIN = 8.0  # a frame, which makes a path cover the whole of a right clip
TAUGHT_BELOW_FIT = -1.0
SHORTEST_TAUGHT_FRAMES = 6
MOST_TAUGHT_WAYS = 6  # of one word
REFUSED_SHARE = 0.5  # of a wrong clip's own preference for its template
SPARED_GAIN = 2.0  # by which the limit stays above the preference of every right clip
REFUSAL_UNIT = 3.0
