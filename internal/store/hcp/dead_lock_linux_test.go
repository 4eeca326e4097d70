package hcp

import (
	"regexp"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

func TestOnlyAMigrationReleasesOnlyOurOwnDeadLock(t *testing.T) {
	t.Parallel()
	server := testenv.StartHCP(t)
	server.Put("app", []byte(`{"version":4,"terraform_version":"1.5.7","serial":3,"lineage":"l","outputs":{},"resources":[]}`))
	store := app(t, server)
	p := testenv.NewProject(t, "terraform", nil)
	p.Env = append(p.Env, testenv.HCPEnv(t, server.Address)...)

	session, err := backend.Acquire(t.Context(), store, backend.NewLockInfo("tfsurgeon"), 0, nil)
	must(t, err)
	locks, err := store.(backend.LockKeeper).Locks(t.Context())
	must(t, err)
	must(t, session.Unlock(t.Context()))
	alive := locks[0].Holder.Info
	// With another start time, it names an earlier process that had this one's ID.
	dead := regexp.MustCompile(`/\d+/`).ReplaceAllString(alive, "/1/")

	migrate := []string{"migrate", testenv.HCPURL("app"), "out.tfstate", "--yes"}
	for _, c := range []struct {
		name, operation, info string
		command               []string
		code                  int
	}{
		{"alive", "tfsurgeon", alive, migrate, 3},
		{"unproven", "tfsurgeon", "", migrate, 3},
		{"another's", "OperationTypeApply", dead, migrate, 3},
		{"no migration", "tfsurgeon", dead, []string{"rm", "terraform_data.a", "--state", testenv.HCPURL("app"), "--yes"}, 3},
		{"dead", "tfsurgeon", dead, migrate, 0},
	} {
		info := backend.NewLockInfo(c.operation)
		info.Info = c.info
		session, err := store.Lock(t.Context(), info)
		must(t, err)
		if got := p.Surgeon(c.command...); got.Code != c.code {
			t.Errorf("%s: want exit code %d, got: %s", c.name, c.code, got)
		}
		must(t, session.Unlock(t.Context()))
	}
}
