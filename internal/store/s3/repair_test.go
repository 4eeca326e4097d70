package s3

import (
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
)

func TestRepairOwnsUpToTheDigest(t *testing.T) {
	testenv.Setenv(t, testenv.Env(t)) // dummy keys and no metadata look-up, for the clients in this process
	const sound = `{"version":4,"serial":1,"lineage":"l","outputs":{},"resources":[]}`
	c := startCloud(t)
	for name, x := range map[string]struct {
		object string
		flags  []string
		code   int
		says   string
	}{
		"a sound state":  {strings.Replace(sound, "1", "2", 1), nil, 0, "In the state itself: Nothing to change."},
		"no cure for it": {sound[:20], nil, 2, "Nothing else was written."},
		"a later error":  {sound[:20], []string{"--choose", "truncated=ours", "--restore", "other"}, 1, "Nothing else was written."},
	} {
		t.Run(name, func(t *testing.T) {
			s := c.site(t)
			s.put([]byte(sound))
			s.putObject(s.key, []byte(x.object))
			p := testenv.NewProject(t, "terraform", map[string]string{"other": sound})
			got := p.Surgeon(append([]string{"repair", "--yes", "--choose", "stale-digest=accept-object", "--state", s.address("dynamodb_table=locks")}, x.flags...)...)
			if output := got.Stdout + got.Stderr; got.Code != x.code || !strings.Contains(output, x.says) || strings.Contains(output, "Nothing was written") {
				t.Errorf("want exit %d and %q; got %s", x.code, x.says, got)
			}
			s.wantStored([]byte(x.object), digestOf([]byte(x.object)))
		})
	}
}
