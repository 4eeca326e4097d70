package tfrun

import (
	"errors"
	"fmt"
	"os"

	"golang.org/x/sys/windows"
)

func link(target, path string) error {
	err := os.Symlink(target, path)
	if errors.Is(err, windows.ERROR_PRIVILEGE_NOT_HELD) {
		return fmt.Errorf("turn on Developer Mode, which allows symbolic links: %w", err)
	}
	return err
}
