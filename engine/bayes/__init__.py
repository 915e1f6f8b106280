"""The naive Bayes model: counts, weights, calibration and evidence."""
