"""The third look at a match: whether it is these very words, or only others that resemble them.

The verifier's one score cannot tell. A guest's right word scores as low as the owner's wrong one, and a long phrase
dilutes one wrong word. But noise or a strange voice lowers every part of a match a little, while another word lowers
one part a lot. So, as in the embedding of Queiroz and Yoshimura, a match is placed by two distances and not by one.
Here they are that of its typical part and that of its farthest, each against what the command's own examples give.
"""

from typing import NamedTuple

from harken.arrays import Floats, Ints
from harken.recognisers.commands import tuning
from harken.recognisers.commands.measures import intrusions, octaves_apart, of_voice, of_words
from harken.recognisers.commands.profile import Profile, pitches, silent_share


class Likeness(NamedTuple):
    shortfall: float  # of the mean cosine, from the usual
    dip: float  # of the farthest part below the typical one, beyond what the examples have
    intrusion: float  # the same among all the frames that were heard, of which DTW skips those that fit worst
    own_intrusion: float  # with the voice too, whose detail tells "on" from "off" if it is the takes' own
    telling_dip: float  # of the farthest part among those that tell the command from its rivals
    clarity: float
    silent_share: float  # of the template's speech, that meets silence, beyond what the examples have
    pitch_octaves: float  # from the nearest take
    tone_octaves: float  # how far the melody is from the nearest take's
    timbre: float  # the cosine with the takes' mean voice, which also changes with what is said
    movement: float  # the cosine between the changes in those two, which hold little of who speaks
    transitions: float  # the same for what is said, where it is clear
    voice: float  # the cosine with the nearest take's voice

    def allowance(self, profile: Profile) -> float:
        """What to add to the verifier's score, before it is held to the command's bar."""
        one_voice, long = profile.one_voice, profile.long
        other_tones = max(self.tone_octaves - tuning.SAME_TONES_OCTAVES, 0) * (self.voice > tuning.TONE_VOICE)
        for_words = (
            tuning.SHORTFALL_WEIGHT * self.shortfall
            + tuning.TRANSITIONS_WEIGHT * (self.transitions - tuning.USUAL_TRANSITIONS)
            - tuning.DIP_WEIGHT * self.dip
            - tuning.TELLING_DIP_WEIGHT * self.telling_dip
            + tuning.CLARITY_WEIGHT * min(self.clarity - profile.clarity, tuning.MOST_CLARITY)
            - max(self.silent_share - tuning.FREE_SILENT_SHARE, 0)
        )
        for_voice = (
            _between(*tuning.GUEST_SCORES, long) * self._guest
            + tuning.TIMBRE_WEIGHT * (1 - long) * max(self.timbre - tuning.LEAST_TIMBRE, 0)
            + tuning.MOVEMENT_WEIGHT * (1 - long) * (self.movement - tuning.USUAL_MOVEMENT)
            - tuning.TONE_WEIGHT * other_tones
        )
        return for_words + one_voice * for_voice - one_voice * long**2 * self._charge_as_phrase

    @property
    def _charge_as_phrase(self) -> float:
        """One person's takes show just how a phrase goes, and one small word can turn it into its opposite."""
        own = tuning.OWN_INTRUSION_WEIGHT * (self.own_intrusion - tuning.USUAL_OWN_INTRUSION)
        guests = tuning.INTRUSION_WEIGHT * (self.intrusion - tuning.USUAL_INTRUSION)
        noise = tuning.PHRASE_CLARITY - max(self.clarity, tuning.USUAL_CLARITY)  # which excuses a shortfall
        unexcused = tuning.PHRASE_SHORTFALL_WEIGHT * self.shortfall - tuning.PHRASE_NOISE_WEIGHT * noise
        return _between(own, guests, self._guest) + unexcused

    @property
    def _guest(self) -> float:
        """From 0 to 1 if it is clearly another voice. Noise makes any voice seem strange."""
        octaves = self.pitch_octaves + tuning.OCTAVES_PER_TIMBRE * (tuning.LEAST_TIMBRE - self.timbre)
        return _ramp(octaves, *tuning.GUEST_OCTAVES) * _ramp(self.clarity, *tuning.GUEST_CLARITIES)

    @property
    def is_enrolled_voice(self) -> bool:
        return self.voice - self.pitch_octaves * tuning.VOICE_PER_OCTAVE > tuning.ENROLLED_VOICE


def _ramp(value: float, zero: float, one: float) -> float:
    return min(max((value - zero) / (one - zero), 0), 1)


def _between(first: float, second: float, share: float) -> float:
    return first + (second - first) * share


def likeness(profile: Profile, frames: Floats, cues: Floats, path: Ints) -> Likeness:
    """The arrays hold all of a match, and `path` the place among them of each frame of the template."""
    outline, usual, spoken, voice = profile.outline, profile.usual, profile.spoken, profile.mean_voice
    intrusion, own_intrusion = intrusions(frames, cues, path, outline, usual, voice, profile.voice_variance, spoken)
    frames, cues = frames.take(path, axis=0), cues.take(path, axis=0)
    shortfall, dip, telling_dip, clarity, transitions = of_words(frames, cues, outline, usual, spoken, profile.telling)
    timbre, movement, nearest_voice = of_voice(frames, outline, spoken, voice, profile.voices)
    pitch_octaves, tone_octaves = octaves_apart(pitches(cues), profile.pitches, spoken)
    return Likeness(
        shortfall=shortfall,
        dip=dip - profile.dip,
        intrusion=intrusion - profile.dip,
        own_intrusion=own_intrusion,
        telling_dip=telling_dip,
        clarity=clarity,
        silent_share=silent_share(spoken, cues) - profile.silent_share,
        pitch_octaves=pitch_octaves,
        tone_octaves=tone_octaves,
        timbre=timbre,
        movement=movement,
        transitions=transitions,
        voice=nearest_voice,
    )
