language: en
intents:
  dim:
    data:
      - sentences:
          - "set the {room} lights to {level} percent"
lists:
  room:
    values: [kitchen, bedroom, hall]
  level:
    range: {from: 10, to: 90, step: 10}

# Harken asks espeak-ng for these itself. They are here so that the demo runs without it.
phonemes:
  set: s ɛ t
  the: ð ə, ð ɪ
  kitchen: k ɪ tʃ ə n
  bedroom: b ɛ d ɹ u m
  bathroom: b æ θ ɹ u m, b a θ ɹ u m
  hall: h ɔ l
  lights: l a ɪ t s
  to: t u, t ə, t ʊ
  ten: t ɛ n
  twenty: t w ɛ n t i
  thirty: θ ɚ r i, θ ɚ t i
  forty: f ɔ ɹ r i, f ɔ t i
  fifty: f ɪ f t i
  sixty: s ɪ k s t i
  seventy: s ɛ v ə n t i
  eighty: e ɪ r i, e ɪ t i
  ninety: n a ɪ n t i
  thirteen: θ ɚ t i n
  fourteen: f o ɹ t i n, f ɔ t i n
  fifteen: f ɪ f t i n
  sixteen: s ɪ k s t i n
  seventeen: s ɛ v ə n t i n
  eighteen: e ɪ t i n
  nineteen: n a ɪ n t i n
  percent: p ɚ s ɛ n t, p ə s ɛ n t
  three: θ ɹ i
  four: f o ɹ, f ɔ, f ɔ ɹ
  five: f a ɪ v
  six: s ɪ k s
  seven: s ɛ v ə n
  eight: e ɪ t
  nine: n a ɪ n
