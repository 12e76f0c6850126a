"""Whole requests for llama-server. Each prompt repeats itself, so that the penalties and DRY have something to change."""

PROMPTS = [
    "Shopping: tea, then jam, then rice.\nShopping: tea, then milk, then rice.\nShopping: tea, then",
    "We went down to the sea, and we sang. We went down to the town, and we ate. So we went down to the",
]

# The default filters leave too few tokens to show most rules.
WIDE = {"top_p": 1, "min_p": 0.0002}
DRY = {**WIDE, "dry_multiplier": 0.3, "dry_base": 1.3, "dry_allowed_length": 1}
XTC = {"xtc_probability": 0.4, "xtc_threshold": 0.02}
HOT = {"temperature": 1.7, "top_p": 0.9, "min_p": 0.02}

BODIES = [
    {},
    {**WIDE, "repeat_penalty": 1.2, "repetition_penalty": 1.7},
    {**WIDE, "frequency_penalty": 0.6, "presence_penalty": 0.3},
    {**WIDE, "frequency_penalty": 0.6, "repeat_last_n": 12},
    DRY,
    {**DRY, "dry_sequence_breakers": [""]},
    {**DRY, "dry_sequence_breakers": ["ea"]},
    {**DRY, "dry_sequence_breakers": ["a, then", "down to"]},
    {**DRY, "dry_base": 0.2, "dry_penalty_last_n": 20},
    {"ignore_eos": True, "logit_bias": {"0": 40, "2": 40}},
    {"logit_bias": [[" milk", -3], [" river bank", 4], [260, False]]},
    {"logit_bias": {" sea": False, "198": 6}},
    {"temperature": -0.5},
    {"top_k": -7, "top_n_sigma": -3, "top_p": 4, "typical_p": 1.5, "min_p": 0.004},
    {"min_p": 7},
    {"samplers": ["top_k"], "temperature": 0, "repeat_penalty": 2, "top_k": 9},
    {**HOT, "samplers": ["temperature", "top_k", "top_p", "min_p"]},
    {**HOT, "samplers": ["top_k", "top_p", "temperature", "min_p"]},
    {**HOT, "samplers": "kmtp"},
    {**HOT, "samplers": "ktppt"},
    {**HOT, "samplers": "kty", "typical_p": 0.6},
    {**HOT, "samplers": "kst", "top_n_sigma": 2.2},
    {**HOT, **XTC, "samplers": ["penalties", "dry", "top_k", "tfs_z", "xtc", "top_p", "min_p", "temperature"]},
    {**HOT, **XTC, "samplers": "xpmt"},
    {**HOT, **XTC, "samplers": "txk"},
]
