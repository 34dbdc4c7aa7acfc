"""From takes to a model: trimming, augmented copies, templates, verifiers and calibration."""
