"""The tuned values of the arbiter and of the scale of evidence. A frame is 20 ms."""

# The scale
ALARMS_PER_HOUR = 0.25  # that the whole model may give by chance, in a talkative home, at the default sensitivity
SOFTNESS = 2.0  # the evidence that multiplies the odds of confidence by e
NEAR_MISS_EVIDENCE = 2.5  # how far below firing a match is still reported
HOPELESS_EVIDENCE = -50.0  # keeps the floor finite at sensitivity 1

# Contests
WAIT_FRAMES = 8  # after a match, in which a better one can still replace it
# A clear match does not wait. Chosen on odd-numbered scenes of the corpus, where these change no detection.
CLEAR_EVIDENCE = 0.5  # by which it leads chance and its rivals
LEVELLING_EVIDENCE = 0.2  # a match that gains less than this on the last is as good as over
BEATEN_WAIT_FRAMES = 24  # for which a beaten match waits, in case the better one turns out not to stand alone
TOUCH_FRAMES = 6  # that two matches may share and still be two things
LONGER_FRAMES = 8  # by which a match must exceed one inside it to be the longer command

# Episodes
DOUBT_FRAMES = 50  # for which a near miss waits, in case the sound grows into a detection

# Pauses
PAUSE_BEFORE_FRAMES = 14
PAUSE_AFTER_FRAMES = 13
EDGE_FRAMES = 3  # beyond each end of a match, which may still be the word itself
STRAY_FRAMES = 2  # of speech that a pause may hold
# After so many without speech, a match that leads is over. On odd-numbered scenes, this changes no detection.
QUIET_FRAMES = 10
SPEECH_BEFORE_LOGIT, SPEECH_AFTER_LOGIT = 1.5, 1.0  # with more, the speaker's own softer words pass for a pause
BACKGROUND_SPEECH_DB = 17.0  # speech this far below the word is background, whatever voice it seems to be
