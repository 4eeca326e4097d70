//go:build unix

package torture

import (
	"math/rand/v2"
	"os"
	"testing"
)

// full is set by scripts/torture.sh.
var full = os.Getenv("TORTURE_FULL") == "1"

// sample returns every case in the full campaign, and otherwise the same n each time.
func sample[T any](n int, cases []T) []T {
	if full || len(cases) <= n {
		return cases
	}
	chosen := make([]T, n)
	for i, index := range seeded().Perm(len(cases))[:n] {
		chosen[i] = cases[index]
	}
	return chosen
}

func onlyInFull(t *testing.T) {
	t.Helper()
	if !full {
		t.Skip("only in `make torture`")
	}
}

func seeded() *rand.Rand { return rand.New(rand.NewPCG(1, 2)) }

type trials map[string]func(*testing.T, server)

// run gives one server to the trials that suit every backend, and to its own.
func run(t *testing.T, on server, own trials) {
	for _, group := range []trials{own, {
		"random kills":      killAtRandomMoments,
		"step kills":        killAtEachStep,
		"two states":        killMoveBetweenStates,
		"generated file":    killAdoption,
		"size limit":        limitFileSizeFromTheStart,
		"late size limit":   limitFileSizeAtEachStep,
		"read-only journal": protectTheJournal,
		"race":              raceTerraform,
	}} {
		for name, trial := range group {
			t.Run(name, func(t *testing.T) {
				t.Parallel()
				trial(t, on)
			})
		}
	}
}

func TestLocal(t *testing.T) {
	t.Parallel()
	run(t, server{kind: "local"}, trials{"read-only state": protectTheState})
}

func TestS3(t *testing.T) {
	t.Parallel()
	run(t, startS3(t), trials{"drops": dropConnections, "drops with DynamoDB": func(t *testing.T, on server) {
		onlyInFull(t)
		dropConnections(t, on.withDynamoDB(t))
	}})
}

func TestCOS(t *testing.T) {
	onlyInFull(t)
	t.Parallel()
	run(t, startCOS(t), trials{"drops": dropConnections})
}

func TestKubernetes(t *testing.T) {
	onlyInFull(t)
	t.Parallel()
	run(t, startKubernetes(t), trials{"drops": dropConnections})
}

func TestPostgres(t *testing.T) {
	t.Parallel()
	run(t, startPostgres(t), trials{"drops": dropConnections})
}
