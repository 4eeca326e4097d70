//go:build !linux

package backend

// processTable cannot be told here, so no lock is stamped.
func processTable() string { return "" }

func processStart(int) (string, Liveness) { return "", Unknown }
