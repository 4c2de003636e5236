"""From a failure to its cause: shrinking a case, and bisecting flags, passes and releases."""
