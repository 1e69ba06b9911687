import os

# One of scikit-learn's estimator checks is skipped without it, and SciPy reads it on import.
os.environ["SCIPY_ARRAY_API"] = "1"
