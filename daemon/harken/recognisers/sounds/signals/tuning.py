"""The tuned values of signals. A frame is 20 ms. They were chosen on generated beeps, tunes and chimes in real rooms,
under noise and speech, and on the odd scenes of the corpus. A likeness is 1 for the very same recording."""

# The spectrum
SILENCE_RMS = 1e-7  # below the last bit of 16-bit audio, in one band
FIRST_FLOOR_RMS = 1e-3  # it falls to a quieter room's within half a second
FLOOR_RISE = 1.007  # in a frame: 3 dB a second, so a note does not become the room's noise
FLOOR_SMOOTHING = 0.15
FLOOR_MARGIN = 2.5  # times the floor, which steady noise seldom passes
PEAK_DECAY = 0.977  # in a frame: 10 dB a second, which is slower than any room's echo

# Templates
OWN_BANDS = 24  # that a signal attends to
LOUD_DB = 20  # a clip's sound is what comes this close to its peak
QUIET_FRAMES = 20  # before and after it, which tell one beep from one of many
LONGEST_FRAMES = 170  # of a template, so the event of a long tune or an alarm comes after 3 s
SHORT_FRAMES = 75  # a clip that stops while a longer sound is loud has cut it off, so no quiet is expected after it

# The search
WARP_COST = 2.0  # of a step off the diagonal, where a frame that is missing costs 1 on average
FARTHEST = 0.55  # DTW distance of a match that gets a second look; 99% of the true ones are within 0.5
FARTHEST_ENROLLED = 0.7  # the same during enrolment, which needs the poor matches too
SETTLE_FRAMES = 6  # after a match, in which a better one can still replace it
RHYTHM_SHARE = 2 / 3  # of a likeness; the rest is how much of all that sounded the signal accounts for
FREE_WARP_SHARE = 0.02  # of the frames, as a battery runs down

# Signal or kind
MOST_CLIPS = 12  # that are compared; more would not improve a template
AGREEMENT = 0.87  # the likeness from which two clips are the same sound; one dog's barks reach 0.78
STEADY_AGREEMENT = 0.75  # the same for a sound that is made of notes, which allows for noise and another room
AGREEING_SHARE = 2 / 3  # of the clips of a sound that is made of notes
ODD_SHARE = 0.15  # of the clips of any other
STEADY_FRAMES, STEADINESS = 4, 0.75  # it is made of notes if frames so far apart have this cosine

# Thresholds
COPIES = 16  # of a signal's clips together, in made-up rooms and noises
COPY_NOISE_DB = 6, 25  # below the signal
ONSET_SHARE, ONSET_FRAMES = 0.3, 3  # a note begins where the strength rises by this share of its greatest rise
LOOSEST, TIGHTEST = 0.68, 0.82  # thresholds on the likeness
TUNE_SHARE = 0.15  # a signal is a tune if one fixed chord leaves this much of its power unexplained
LOOSEST_TUNE = 0.62  # for a tune. A quarter of the plays of rich ones in other rooms were below 0.68
COPY_ROOM, TUNE_ROOM = ((0.2, 0.6), (3, 15)), ((0.3, 1.2), (-12, 6))  # seconds of echo, and dB of direct sound
TIGHTEST_BY_CHANCE = 0.86  # an exponential tail would go on past 1
TRANSPOSITIONS = range(-10, 11, 2)  # in bands. Each hears the shipped audio anew, so its minutes count as many more.
LIKENESS_PER_EVIDENCE = 0.03  # near the usual spread of a tail
SAME_SIGNAL = 0.85  # a match so good in the background is the signal itself
SAME_RECORDING = 0.95  # and so is one so good in a clip of another label
RIVAL_MARGIN = 0.12  # below the threshold, from which a match might pass it on another day
MOST_RIVALS = 12  # of one signal, besides the clips that were marked wrong

# Going on
MOST_CHORDS = 64
SAME_CHORD = 0.85  # the cosine from which a step sounds like a part of the signal
GOES_ON_DB = 12  # below the match, down to which such a step continues it
LONGEST_GAP_FRAMES = 300  # between the bursts of an alarm; one for carbon monoxide leaves 5 s
