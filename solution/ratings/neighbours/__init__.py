"""Item-based and user-based neighbours."""
