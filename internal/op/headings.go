package op

// NamesSource reports whether a column's heading means where something comes from.
func NamesSource(heading string) bool { return sourceWords.MatchString(heading) }

// NamesDestination reports whether a column's heading means where something goes.
func NamesDestination(heading string) bool { return destinationWords.MatchString(heading) }
