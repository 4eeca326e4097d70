package history

import (
	"context"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/diagnose/doctor/salvage"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
	"github.com/tfsurgeon/tfsurgeon/internal/store/journal"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// Backups finds the readable copies of a state, with those that are surely its own first.
// It keeps only the highest serial of each lineage.
func Backups(ctx context.Context, sess *session.Session, target locate.Target) (found []salvage.Backup) {
	add := func(name string, data []byte) bool {
		state, err := statefile.Parse(data)
		if err != nil {
			return false
		}
		switch i := slices.IndexFunc(found, func(other salvage.Backup) bool { return other.State.Lineage() == state.Lineage() }); {
		case i < 0:
			found = append(found, salvage.Backup{Name: name, State: state})
		case state.Serial() > found[i].State.Serial():
			found[i] = salvage.Backup{Name: name, State: state}
		}
		return true
	}
	offerJournalCopy(sess, target.Store.Location(), add)
	offerStoredVersion(ctx, sess, target, add)
	for _, path := range BackupFiles(target) {
		if info, err := os.Stat(path); err != nil || !info.Mode().IsRegular() {
			continue
		}
		if data, err := textenc.MaxState.ReadFile(path); err != nil {
			sess.Warnf("a backup could not be read: %v", err)
		} else {
			add(sess.ShortPath(path), data)
		}
	}
	return found
}

// offerJournalCopy offers the journal's copies, newest first, until one is taken.
func offerJournalCopy(sess *session.Session, location string, take func(name string, data []byte) bool) {
	j, err := sess.Journal()
	if err != nil {
		return
	}
	records, _ := j.List(location) // those that can be read
	for _, record := range records {
		for _, state := range record.States {
			if state.Location != location {
				continue
			}
			copies := []*journal.Copy{state.After, state.Before}
			if record.Status != journal.Committed {
				copies = copies[1:] // the other may never have been stored
			}
			for _, c := range copies {
				if data, err := j.Load(record, c); err == nil && c != nil && take(j.Path(record, c), data) {
					return
				}
			}
		}
	}
}

// offerStoredVersion offers the store's own earlier versions, newest first, until one is taken.
func offerStoredVersion(ctx context.Context, sess *session.Session, target locate.Target, take func(name string, data []byte) bool) {
	copies := storeCopies(ctx, sess, target)
	for _, c := range copies[:min(len(copies), mostCopiesRead)] {
		if c.current {
			continue
		}
		data, err := c.Load()
		if err != nil {
			sess.Warnf("the store's own versions could not be read, and may be newer than any backup named here: %s", sess.Describe(ctx, err))
			return
		}
		if take(c.Name, data) {
			return
		}
	}
}

// BackupFiles lists what Terraform leaves: NAME.backup, NAME.NNN.backup and errored.tfstate.
func BackupFiles(target locate.Target) (paths []string) {
	list := func(dir, name string) {
		entries, _ := os.ReadDir(dir) // a folder that cannot be listed offers nothing
		for _, entry := range entries {
			rest, named := strings.CutPrefix(entry.Name(), name)
			if number, ok := strings.CutSuffix(rest, ".backup"); named && ok && strings.Trim(number, ".0123456789") == "" {
				paths = append(paths, filepath.Join(dir, entry.Name()))
			}
		}
	}
	dir := target.InitialisedDir()
	if location := target.Store.Location(); filepath.IsAbs(location) {
		list(filepath.Dir(location), filepath.Base(location))
		if dir == "" {
			dir = filepath.Dir(location)
		}
	} else if dir != "" {
		list(dir, "terraform.tfstate")
	}
	if dir != "" {
		paths = append(paths, filepath.Join(dir, "errored.tfstate"))
	}
	return paths
}

// ReadBackupFile reads a copy of target's state, and decrypts it if that has the keys.
func ReadBackupFile(ctx context.Context, target locate.Target, path string) ([]byte, error) {
	data, err := textenc.MaxState.ReadFile(path)
	if decrypter, ok := target.Store.(backend.Decrypter); ok && err == nil {
		return decrypter.Decrypt(ctx, data)
	}
	return data, err
}

// HighestSerial is the highest that a backup or the journal knows of a lineage.
func HighestSerial(ctx context.Context, sess *session.Session, target locate.Target, lineage string) (highest uint64) {
	for _, backup := range Backups(ctx, sess, target) {
		if backup.State.Lineage() == lineage {
			highest = backup.State.Serial()
		}
	}
	return highest
}
