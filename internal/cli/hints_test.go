package cli

import (
	"os"
	"regexp"
	"testing"

	"github.com/spf13/cobra"
)

// A setting that no command takes would have its hints left out everywhere.
func TestEverySettingOfAHintIsAFlag(t *testing.T) {
	source, err := os.ReadFile("../base/hint/settings.go")
	if err != nil {
		t.Fatal(err)
	}
	settings := regexp.MustCompile(`Setting = "(.+)"`).FindAllSubmatch(source, -1)
	if len(settings) == 0 {
		t.Fatal("no setting was found")
	}
	root := newRootCommand(newFactory("", Streams{}))
	for _, setting := range settings {
		if name := string(setting[1]); !takesFlag(root, name) {
			t.Errorf("no command takes --%s", name)
		}
	}
}

func takesFlag(cmd *cobra.Command, name string) bool {
	for _, sub := range cmd.Commands() {
		if takesFlag(sub, name) {
			return true
		}
	}
	return cmd.Flag(name) != nil
}
