package errtext

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
)

var recorded = map[string]func(string) bool{
	"ArgumentMissing": ArgumentMissing, "ArgumentsConflict": ArgumentsConflict, "OneArgumentNeeded": OneArgumentNeeded,
	"CannotLock": CannotLock, "LockIsHeld": LockIsHeld, "RefusesOlderState": RefusesOlderState,
	"LacksVariable": LacksVariable, "LegacyProviderInState": LegacyProviderInState, "ProviderBlockGone": ProviderBlockGone,
	"NeedsBackendInit": NeedsBackendInit, "NeedsInit": NeedsInit, "TargetsMissMove": TargetsMissMove,
	"NoImportTarget": NoImportTarget, "NoImporter": NoImporter,
}

// alsoFits has the errors that are a special case of another.
var alsoFits = map[string][]string{"CannotLock": {"LockIsHeld"}, "NeedsBackendInit": {"NeedsInit"}}

// A sample is named PREDICATE.PROGRAM.txt.
func TestEachSampleFitsItsPredicateAlone(t *testing.T) {
	paths, err := filepath.Glob("testdata/*.txt")
	if err != nil || len(paths) == 0 {
		t.Fatal("no samples", err)
	}
	for _, path := range paths {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		own, _, _ := strings.Cut(filepath.Base(path), ".")
		if recorded[own] == nil {
			t.Errorf("%s has no predicate", path)
		}
		for name, fits := range recorded {
			want := name == own || slices.Contains(alsoFits[own], name)
			if fits(string(text)) != want {
				t.Errorf("%s of %s should be %v", name, path, want)
			}
		}
	}
}

func TestOnlyAbsenceIsEvidence(t *testing.T) {
	for message, want := range map[string]bool{
		"NoSuchEntity: policy x": true, "couldn't find resource": true, "InvalidVpcID.NotFound": true,
		"AccessDenied": false, "unexpected format for ID": false, "dial tcp: lookup x: no such host": false,
		"deserialization failed, unexpected header (HTTP status: 404 NOT FOUND)": false,
		"Permission denied on the queue, or it does not exist":                   false,
	} {
		if ObjectAbsent(message) != want {
			t.Errorf("%s: want %v", message, want)
		}
	}
}
