"""An attention network over the ratings that a pair's user gave, and that its item got."""
