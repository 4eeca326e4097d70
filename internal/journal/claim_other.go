//go:build (!unix && !windows) || aix

package journal

import "os"

// Here a running transaction cannot be told from an interrupted one.

func claim(*os.File) {}

func claimed(string) bool { return false }
