"""What the student is scored on."""

import torch
from torch import Tensor
from torch.nn import functional

from harken.features.outputs import LATENESS, SAID_DIMENSIONS, VOICE_DIMENSIONS, Cue
from recipe.alignment import PAUSE, UNKNOWN
from recipe.lessons import Lesson
from recipe.speller import HIDDEN_NEIGHBOUR, Speller

WEIGHTS = {
    "teacher": 1.0,
    "contrast": 0.1,
    "likelihoods": 0.0,
    "speller": 0.2,
    "voice": 0.5,
    "speech": 0.15,
    "hindsight": 0.15,
    "periodic": 0.04,
    "pitch": 0.4,
    "clarity": 1.0,
}
# The reader's targets for one sound are all but the same, so no frame can pick its own.
SECOND_WEIGHTS = WEIGHTS | {"contrast": 0.0, "likelihoods": 0.3, "speller": 0.45, "speech": 0.25, "hindsight": 0.25}
_SHARPNESS = 14  # from a cosine to a logit
_CONTRASTED_FRAMES = 640
_SOFT_SHARPNESS = 8
_HIDE_NEIGHBOUR, _HIDE_LANGUAGE = 0.08, 0.2


def _mean(values: Tensor, weights: Tensor) -> Tensor:
    return (values * weights).sum() / (weights.sum() + 1e-3)


def _contrast(said: Tensor, wanted: Tensor, weight: Tensor) -> tuple[Tensor, Tensor]:
    """Each frame must pick its own target from those of many others; or find them as likely as its target does."""
    chosen = (weight == 1).nonzero()[:, 0]
    chosen = chosen[torch.randperm(len(chosen))[:_CONTRASTED_FRAMES]]
    cosines, right = said[chosen] @ wanted[chosen].T, wanted[chosen] @ wanted[chosen].T
    return (
        functional.cross_entropy(cosines * _SHARPNESS, torch.arange(len(chosen))),
        functional.cross_entropy(cosines * _SOFT_SHARPNESS, (right * _SOFT_SHARPNESS).softmax(dim=-1)),
    )


def spelling(speller: Speller, said: Tensor, states: Tensor) -> Tensor:
    """Each frame that has a phoneme must pick its state from all those in the batch."""
    known = states[:, 0] != UNKNOWN
    states = states[known].long()
    _, state_of_frame = (states @ 64 ** torch.arange(states.shape[1])).unique(return_inverse=True)
    distinct = torch.zeros(int(state_of_frame.max()) + 1, states.shape[1], dtype=torch.long)
    distinct[state_of_frame] = states
    chance = torch.rand(len(distinct), 3) + (distinct[:, :1] == PAUSE)
    distinct[:, 2:4].masked_fill_(chance[:, :2] < _HIDE_NEIGHBOUR, HIDDEN_NEIGHBOUR)
    distinct[:, 4].masked_fill_(chance[:, 2] < _HIDE_LANGUAGE, 0)
    return functional.cross_entropy(said[known] @ (speller(distinct) * _SHARPNESS).T, state_of_frame)


def losses(outputs: Tensor, speller: Speller, lesson: Lesson) -> Tensor:
    """In the order of WEIGHTS."""
    said, voice, cues = outputs.split([SAID_DIMENSIONS, VOICE_DIMENSIONS, len(Cue)], dim=-1)
    said = functional.normalize(said[:, LATENESS.frames :], dim=-1).flatten(0, 1)
    voice = voice[:, LATENESS.frames :].flatten(0, 1)
    cue = [cues[:, LATENESS.of(number) :, number].flatten() for number in Cue]
    wanted = Lesson(*(array[:, : -LATENESS.frames].flatten(0, 1) for array in lesson))

    def speech(number: Cue) -> Tensor:
        known = slice(-LATENESS.of(number))
        spoken, counts = lesson.spoken[:, known].flatten().float(), lesson.spoken_counts[:, known, number].flatten()
        return _mean(functional.binary_cross_entropy_with_logits(cue[number], spoken, reduction="none"), counts)

    cosines = (said * wanted.said).sum(-1)
    # The teacher ignores what sets one voice's vowels apart, which is much of what tells its short words apart.
    shape = functional.normalize(wanted.shape - wanted.shape[wanted.spoken].mean(0), dim=-1) * wanted.spoken[:, None]
    periodic = functional.binary_cross_entropy_with_logits(cue[Cue.PERIODIC], wanted.periodic.float(), reduction="none")
    return torch.stack(
        [
            _mean(1 - cosines, wanted.weight),
            *_contrast(said, wanted.said, wanted.weight),
            spelling(speller, said, wanted.states),
            _mean((voice - shape).square().sum(-1), wanted.weight > 0),
            speech(Cue.SPEECH),
            speech(Cue.SPEECH_IN_HINDSIGHT),
            _mean(periodic, wanted.weight),
            _mean((cue[Cue.PITCH] - wanted.pitch).abs(), wanted.periodic),
            _mean((cue[Cue.CLARITY] - cosines.detach()).square(), wanted.weight),
        ]
    )
