// Package liveness shows whether the process that made a file still lives. The system drops a claim
// when its process ends, however it ends.
package liveness

import "os"

// Claimed reports whether a process is known to hold a claim on a marker.
func Claimed(path string) bool { return isHeld(probePath(path)) }

// Abandoned reports whether it is known that none does.
func Abandoned(path string) bool { return probePath(path) == nil }

func probePath(path string) error {
	marker, err := os.Open(path)
	if err != nil {
		return err
	}
	defer marker.Close()
	return probe(marker)
}
