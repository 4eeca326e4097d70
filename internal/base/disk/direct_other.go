//go:build !linux

package disk

import "os"

func writeDirect(*os.File, []byte) (int, error) { return 0, nil }
