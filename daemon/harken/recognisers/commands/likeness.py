"""The third look at a match: whether it is these very words, or only others that resemble them.

The verifier's one score cannot tell. A guest's right word scores as low as the owner's wrong one, and a long phrase
dilutes one wrong word. But noise or a strange voice lowers every part of a match a little, while another word lowers
one part a lot. So, as in the embedding of Queiroz and Yoshimura, a match is placed by two distances and not by one.
Here they are that of its typical part and that of its farthest, each against what the command's own examples give.
"""

from typing import NamedTuple

import numpy as np

from harken.arrays import Floats, Ints
from harken.features.outputs import Cue
from harken.recognisers.commands import tuning


class Profile(NamedTuple):
    """How a command's examples fit its template. The arrays have a row for each frame of that."""

    outline: Floats  # what is said, scaled so that its product with a frame is a cosine
    usual: Floats  # that cosine, from examples whose take was left out of the outline
    spoken: Floats  # from 0 in a pause to 1
    clarity: float
    dip: float  # of the examples, on average
    silent_share: float
    long: float  # from 0 for a word to 1 for a phrase
    one_voice: float  # from 0 if the takes are a crowd's, to 1
    voices: Floats  # (takes, frames, dimensions of the voice)
    pitches: Floats  # (takes, frames), in octaves; NaN where there is none
    telling: Floats  # up to 1 where it differs most from rivals that share its other words; 0 if none does

    @property
    def brevity(self) -> float:
        """From 0 to 1 for a word of one syllable, which has no parts to compare."""
        return _ramp(float(self.spoken.sum()), *tuning.BRIEF_FRAMES)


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
        of_words = (
            tuning.SHORTFALL_WEIGHT * self.shortfall
            + tuning.TRANSITIONS_WEIGHT * (self.transitions - tuning.USUAL_TRANSITIONS)
            - tuning.DIP_WEIGHT * self.dip
            - tuning.TELLING_DIP_WEIGHT * self.telling_dip
            + tuning.CLARITY_WEIGHT * min(self.clarity - profile.clarity, tuning.MOST_CLARITY)
            - max(self.silent_share - tuning.FREE_SILENT_SHARE, 0)
        )
        of_voice = (
            _between(*tuning.GUEST_SCORES, long) * self._guest
            + tuning.TIMBRE_WEIGHT * (1 - long) * max(self.timbre - tuning.LEAST_TIMBRE, 0)
            + tuning.MOVEMENT_WEIGHT * (1 - long) * (self.movement - tuning.USUAL_MOVEMENT)
            - tuning.TONE_WEIGHT * other_tones
        )
        return of_words + one_voice * of_voice - one_voice * long**2 * self._charge_as_phrase

    @property
    def _charge_as_phrase(self) -> float:
        """One person's takes show just how a phrase goes, and one small word can turn it into its opposite."""
        intrusions = self.own_intrusion, self.intrusion
        own, guests = np.multiply(tuning.INTRUSION_WEIGHTS, np.subtract(intrusions, tuning.USUAL_INTRUSIONS)).tolist()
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


def silent_share(spoken: Floats, cues: Floats) -> float:
    return float(np.mean((cues[..., Cue.SPEECH] < tuning.SILENT_LOGIT) @ spoken) / spoken.sum())


def pitches(cues: Floats) -> Floats:
    return np.where(cues[..., Cue.PERIODIC] > 0, cues[..., Cue.PITCH], np.float32(np.nan))


def dips(fit: Floats, weights: Floats, cues: Floats, part_frames: int = tuning.DIP_FRAMES) -> Floats:
    """For each row of `fit`, how far its worst part lies below its median. Where the encoder is unsure, as under a
    clatter, a misfit counts for less."""
    sure = np.clip(cues[..., Cue.CLARITY] / tuning.USUAL_CLARITY, 0, tuning.MOST_SURENESS) ** 2
    below = np.maximum(np.median(fit, axis=-1, keepdims=True) - fit, 0) * weights * sure
    part = min(part_frames, fit.shape[-1])
    # Mirrored at the ends, so that a wrong first or last sound counts in full.
    mirrored = np.concatenate([below[..., part // 2 :: -1], below, below[..., : -part // 2 - 1 : -1]], axis=-1)
    sums = np.cumsum(mirrored, axis=-1)
    return np.asarray((sums[..., part:] - sums[..., :-part]).max(axis=-1) / part)


def changes(frames: Floats) -> Floats:
    """From each frame to a later one, about a speech sound away."""
    apart = min(tuning.CHANGE_FRAMES, len(frames) - 1)
    return np.asarray(frames[apart:] - frames[: len(frames) - apart])


def _alike_in_changes(a: Floats, b: Floats, weights: Floats) -> float:
    a, b = changes(a), changes(b)
    both = (weights[: len(a)] * weights[-len(a) :])[:, None]
    return _cosine(a * both, b * both)


def _cosine(a: Floats, b: Floats) -> float:
    return float(np.vdot(a, b) / np.sqrt(np.vdot(a, a) * np.vdot(b, b) + 1e-12))


def _octaves_apart(heard: Floats, profile: Profile) -> float:
    """Between its mean pitch and the nearest take's; 0 if either has too little to tell."""
    both = np.vstack([heard, profile.pitches])
    weights = ~np.isnan(both) * profile.spoken
    frames = weights.sum(axis=1)
    means, known = (np.nan_to_num(both) * weights).sum(axis=1) / (frames + 1e-3), frames > tuning.LEAST_PITCHED_FRAMES
    return float(abs(means[1:][known[1:]] - means[0]).min()) if known[0] and known[1:].any() else 0


def _intrusions(profile: Profile, frames: Floats, cues: Floats, path: Ints) -> Floats:
    """In what is said, and in that and the voice together. Each frame is held to the best of the three template
    frames around its place."""
    places, said = np.searchsorted(path, np.arange(len(frames))), profile.outline.shape[1]
    around, spoken = np.clip(places + np.arange(-1, 2)[:, None], 0, len(path) - 1), profile.spoken[places]
    fit = np.einsum("td,ktd->kt", frames[:, :said], profile.outline[around]) - profile.usual[around]
    mean_voice = profile.voices.mean(axis=0)
    apart = frames[:, said:] - mean_voice[around]
    apart -= spoken @ apart[1] / (spoken.sum() + 1e-6)  # what is the same throughout is the microphone's
    strangeness = (apart**2).sum(axis=2) - profile.voices.var(axis=0).sum(axis=1)[around]
    fits = np.stack([fit, fit - tuning.STRANGENESS_WEIGHT * strangeness]).max(axis=1)
    is_speech = cues[:, Cue.SPEECH] > tuning.SILENT_LOGIT  # a hesitation is no intruder
    return dips(fits, spoken * is_speech, cues, tuning.INTRUSION_FRAMES)


def likeness(profile: Profile, frames: Floats, cues: Floats, path: Ints) -> Likeness:
    """The arrays hold all of a match, and `path` the place among them of each frame of the template."""
    said = profile.outline.shape[1]
    intrusion, own_intrusion = _intrusions(profile, frames, cues, path).tolist()
    frames, cues = frames[path], cues[path]
    cosines = np.einsum("jd,jd->j", frames[:, :said], profile.outline)
    fit = cosines - profile.usual

    # A voice is only compared where the same thing is said.
    weights = (np.maximum(cosines - tuning.SAME_SOUND_COSINE, 0) ** 2 * profile.spoken)[:, None]
    own, takes = frames[:, said:] * weights, profile.voices * weights
    voices = (takes * own).sum(axis=(1, 2)) / np.sqrt((takes**2).sum(axis=(1, 2)) * (own**2).sum() + 1e-12)

    shapes = np.stack([frames[:, said:], profile.voices.mean(axis=0)])

    heard = pitches(cues)
    apart = heard - profile.pitches
    known = ~np.isnan(apart)
    apart, counts = np.where(known, apart, 0), known.sum(axis=1) + 1e-3
    offsets = apart.sum(axis=1) / counts
    melodies = np.sqrt(((apart - offsets[:, None]) ** 2 * known).sum(axis=1) / counts)
    return Likeness(
        shortfall=-float(fit.mean()),
        dip=float(dips(fit, profile.spoken, cues)) - profile.dip,
        intrusion=intrusion - profile.dip,
        own_intrusion=own_intrusion,
        telling_dip=float(dips(fit, profile.spoken * profile.telling, cues)) if profile.telling.any() else 0,
        clarity=float(cues[:, Cue.CLARITY].mean()),
        silent_share=silent_share(profile.spoken, cues) - profile.silent_share,
        pitch_octaves=_octaves_apart(heard, profile),
        tone_octaves=float(melodies.min()),
        timbre=_cosine(*shapes * profile.spoken[:, None]),
        movement=_alike_in_changes(shapes[0], shapes[1], np.sqrt(profile.spoken)),
        transitions=_alike_in_changes(frames[:, :said], profile.outline, np.maximum(cues[:, Cue.CLARITY], 0)),
        voice=float(voices.max()),
    )
