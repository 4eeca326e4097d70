package s3

import (
	"bytes"
	"errors"
	"slices"
	"strings"
	"testing"

	"github.com/tfsurgeon/tfsurgeon/internal/dev/backendtest"
	"github.com/tfsurgeon/tfsurgeon/internal/dev/testenv"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

var one, two, three = backendtest.State(1, 0), backendtest.State(2, 0), backendtest.State(3, 0)

var lockingModes = map[string]string{"lock file": "use_lockfile=true", "table": "dynamodb_table=locks", "both": bothLocks}

// The tests share one moto, which is slow to start.
func TestAgainstMoto(t *testing.T) {
	testenv.Setenv(t, testenv.Env(t))
	c := startCloud(t)
	for mode, query := range lockingModes {
		t.Run("conformance with "+mode, func(t *testing.T) {
			t.Parallel()
			backendtest.Run(t, func(t *testing.T) backendtest.Subject {
				s := c.site(t)
				return backendtest.Subject{Open: func() backend.Store { return s.open(query) }, Tamper: s.put}
			})
		})
	}
	for name, test := range map[string]func(*testing.T, *cloud){
		"bare URL": testBareURL, "workspaces": testWorkspaces, "versions": testVersions,
		"stale digest": testStaleDigest, "foreign locks": testForeignLocks, "broken lock": testBrokenLock, "unmentioned lock file": testUnmentionedLockFile,
		"causes": testCauses, "lost answers": testLostAnswers, "outage": testOutage, "interrupted lock": testInterruptedLock,
		"races": testRaces, "no conditional writes": testNoConditionalWrites, "cut download": testCutDownload,
		"falsely refused unlock": testFalselyRefusedUnlock, "plain object": testObjectOnAPlainStore, "no right to list": testNoRightToList,
		"own environment": testOwnEnvironment, "keys or profile": testKeysOrProfile,
		"uploads": testUploads, "credentials": testCredentials, "network": testNetwork, "overtaking answer": testAnswerThatOvertakesItsRequest,
	} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			test(t, c)
		})
	}
}

func testBareURL(t *testing.T, c *cloud) {
	s := c.site(t)
	must(t, backendtest.Lock(t, s.open("")).Write(t.Context(), one))
	wantError(t, backendtest.Lock(t, s.open("")).Write(t.Context(), two), backend.ErrLockingUnstated, "use_lockfile=true, dynamodb_table=NAME")
	s.wantStored(one, "")
	_, err := s.open("").Locks(t.Context())
	wantError(t, err, backend.ErrLockingUnstated, "has no lock file")

	unlocked := s.open("use_lockfile=false")
	must(t, backendtest.Lock(t, unlocked).Write(t.Context(), two))
	s.wantStored(two, "")
	if caveats := unlocked.Caveats(); !strings.Contains(caveats[0], "nothing keeps Terraform out") {
		t.Errorf("caveats: %q", caveats)
	}
}

func testWorkspaces(t *testing.T, c *cloud) {
	for query, key := range map[string]string{"": "env:/blue/", "workspace_key_prefix=a/b": "a/b/blue/", "workspace_key_prefix=": "blue/"} {
		s := c.site(t)
		s.putObject(key+s.key, one)
		s.putObject(strings.Replace(key, "blue", "red", 1)+s.key+".tflock", one)
		workspaces := s.workspaces(query)
		if names, err := workspaces.List(t.Context()); !slices.Equal(names, []string{"blue", "default"}) {
			t.Errorf("%s: %q, %v", query, names, err)
		}
		blue, err := workspaces.Store("blue")
		must(t, err)
		if data, err := blue.Read(t.Context()); !bytes.Equal(data, one) {
			t.Errorf("%s: %q, %v", query, data, err)
		}
		_, err = workspaces.Store("..")
		wantError(t, err, nil, "not a valid workspace name")
	}
}

func testVersions(t *testing.T, c *cloud) {
	s := c.site(t)
	opened := s.open(bothLocks)
	session := backendtest.Lock(t, opened)
	must(t, errors.Join(session.Write(t.Context(), one), session.Write(t.Context(), two)))
	versions, err := opened.Versions(t.Context())
	if len(versions) != 2 || !versions[0].Current || versions[1].Current || versions[1].Size != int64(len(one)) {
		t.Fatalf("%+v, %v", versions, err)
	}
	if data, err := opened.ReadVersion(t.Context(), versions[1].ID); !bytes.Equal(data, one) {
		t.Errorf("%q, %v", data, err)
	}
	_, err = opened.ReadVersion(t.Context(), "other")
	wantError(t, err, nil, `has no version "other"`)

	plain := s.open("bucket=plain")
	must(t, backendtest.Lock(t, plain).Write(t.Context(), one))
	if versions, err := plain.Versions(t.Context()); len(versions) != 0 || err != nil {
		t.Errorf("without versioning: %+v, %v", versions, err)
	}
}

func testStaleDigest(t *testing.T, c *cloud) {
	for _, data := range [][]byte{two, nil} {
		s := c.site(t)
		s.put(one)
		s.putObject(s.key, data)
		session, err := s.open(bothLocks).Lock(t.Context(), backend.NewLockInfo("test"))
		must(t, err)
		_, err = session.Read(t.Context())
		wantError(t, err, nil, digestOf(one))
		wantError(t, session.Write(t.Context(), three), nil, "must be read")
		stale, _ := errors.AsType[*StaleDigestError](err)
		repair := func() error {
			held, err := stale.store.Lock(t.Context(), backend.NewLockInfo("repair"))
			if err != nil {
				return err
			}
			found := backend.Digests{Recorded: stale.Recorded, Actual: stale.Actual}
			return errors.Join(held.(backend.DigestSetter).SetDigest(t.Context(), found, stale.Actual), held.Unlock(t.Context()))
		}
		wantError(t, repair(), nil, "is locked")
		must(t, session.Unlock(t.Context()))

		s.putObject(s.key, three)
		wantError(t, repair(), backend.ErrChanged, "changed")
		s.putObject(s.key, data)
		must(t, repair())
		s.wantStored(data, digestOf(data))
		s.wantLocks(0)
	}
}

func testForeignLocks(t *testing.T, c *cloud) {
	s := c.site(t)
	opened := s.open(bothLocks)
	c.Python(t, `boto3.client("dynamodb").put_item(TableName="locks", Item={"LockID": {"S": "states/`+s.key+`"}})`)
	_, err := opened.Lock(t.Context(), backend.NewLockInfo("test"))
	wantError(t, err, nil, "unknown holder")
	s.wantLocks(1) // the file was given back

	s.putObject(s.key+".tflock", []byte("{"))
	held := s.wantLocks(2)
	if err := opened.Release(t.Context(), "other"); !errors.Is(err, backend.ErrNoSuchLock) {
		t.Fatal(err)
	}
	for i, lock := range held {
		must(t, opened.Release(t.Context(), lock.ID))
		s.wantLocks(1 - i)
	}
}

func testUnmentionedLockFile(t *testing.T, c *cloud) {
	s := c.site(t)
	backendtest.Lock(t, s.open(bothLocks))
	tableOnly := s.open("dynamodb_table=locks")
	s.inject(once("GET lock", refuse(403, "AccessDenied")))
	for _, want := range []int{1, 2} {
		if held, err := tableOnly.Locks(t.Context()); len(held) != want {
			t.Fatalf("locks: %+v, %v; want %d", held, err, want)
		}
	}
	must(t, tableOnly.Release(t.Context(), s.wantLocks(2)[0].ID))
	s.wantLocks(0)
}

func testBrokenLock(t *testing.T, c *cloud) {
	s := c.site(t)
	first := backendtest.Lock(t, s.open(bothLocks))
	must(t, s.open(bothLocks).Release(t.Context(), s.wantLocks(2)[0].ID))
	backendtest.Lock(t, s.open(bothLocks))
	wantError(t, first.Write(t.Context(), one), nil, "no longer held")
	must(t, first.Unlock(t.Context()))
	s.wantLocks(2)
	s.wantStored(nil, "")
}
