package tffile

import (
	"strings"
	"testing"
)

func TestLoadOrder(t *testing.T) {
	names := strings.Fields("z.tf override.tf a_override.tofu.json b.tf b.tofu b.tf.json .hidden.tf sub/c.tf x.tfvars notoverride.tf main.json")
	for openTofu, want := range map[bool]string{
		false: "b.tf b.tf.json notoverride.tf z.tf override.tf",
		true:  "b.tf.json b.tofu notoverride.tf z.tf a_override.tofu.json override.tf",
	} {
		if got := strings.Join(LoadOrder(names, openTofu), " "); got != want {
			t.Errorf("OpenTofu %t: got %s, want %s", openTofu, got, want)
		}
	}
}
