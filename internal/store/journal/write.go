package journal

import (
	"context"
	"crypto/rand"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"os"
	"path/filepath"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/disk"
	"github.com/tfsurgeon/tfsurgeon/internal/base/fault"
	"github.com/tfsurgeon/tfsurgeon/internal/base/liveness"
)

// Start gives r an ID and makes it durable as pending: first its copies, then its
// marker, then the record. So a record always has its copies, and a pending one its
// marker. Follow it with Finish or Release. After an error nothing of r is left.
func (j *Journal) Start(ctx context.Context, r *Record) error {
	r.FormatVersion = FormatVersion
	r.ID = newID()
	r.Status = Pending
	r.Time = time.Now().UTC()
	err := fault.Run(ctx,
		fault.Step{Name: "journal.copies", Do: func() error { return j.storeCopies(r) }},
		fault.Step{Name: "journal.marker", Do: func() error { return j.mark(r) }},
		fault.Step{Name: "journal.record", Do: func() error { return j.save(r) }},
	)
	if err != nil {
		r.Release()
		_ = j.remove(r.ID)
	}
	return err
}

// Finish records how r ended, and then removes its marker. After an error r is still pending.
func (j *Journal) Finish(ctx context.Context, r *Record, status Status, note string) error {
	defer r.Release()
	finished := *r
	finished.Status = status
	finished.Note = note
	finished.Running = false
	if err := fault.Run(ctx, fault.Step{Name: "journal.finish", Do: func() error { return j.save(&finished) }}); err != nil {
		return err
	}
	*r = finished
	r.Release()
	// A marker that outlives its transaction is ignored.
	_ = fault.Run(ctx, fault.Step{Name: "journal.unmark", Do: func() error { return os.Remove(j.markerPath(r.ID)) }})
	return nil
}

// Release says that this process has stopped working on r, finished or not.
func (r *Record) Release() {
	if r.marker != nil {
		_ = r.marker.Close()
		r.marker = nil
	}
}

// newID is random from its first digit, so that short prefixes tell transactions apart.
func newID() string {
	var id [6]byte
	_, _ = rand.Read(id[:])
	return hex.EncodeToString(id[:])
}

func (j *Journal) storeCopies(r *Record) error {
	if _, err := disk.MakeDirs(j.Dir(r.ID), dirMode); err != nil {
		return err
	}
	copies := map[string]*Copy{}
	for i, state := range r.States {
		copies[fmt.Sprintf("state-%d.before.tfstate", i)] = state.Before
		copies[fmt.Sprintf("state-%d.after.tfstate", i)] = state.After
	}
	for i, file := range r.Files {
		copies[fmt.Sprintf("file-%d.before", i)] = file.Before
		copies[fmt.Sprintf("file-%d.after", i)] = file.After
	}
	for name, c := range copies {
		if c == nil {
			continue
		}
		c.Name = name
		if err := disk.Create(j.Path(r, c), c.data, fileMode); err != nil {
			return err
		}
		c.data = nil
	}
	return disk.SyncDir(j.Dir(r.ID))
}

func (j *Journal) mark(r *Record) error {
	path := j.markerPath(r.ID)
	if _, err := disk.MakeDirs(filepath.Dir(path), dirMode); err != nil {
		return err
	}
	if err := disk.Create(path, nil, fileMode); err != nil {
		return err
	}
	r.marker = liveness.Claim(path) // Without locks, a running transaction looks like an interrupted one.
	return disk.SyncDir(filepath.Dir(path))
}

func (j *Journal) save(r *Record) error {
	data, err := json.MarshalIndent(r, "", "  ")
	if err != nil {
		return err
	}
	return disk.Replace(filepath.Join(j.Dir(r.ID), recordName), append(data, '\n'), fileMode)
}

// remove deletes the record first, so that none is ever left without its copies.
func (j *Journal) remove(id string) error {
	if err := disk.Remove(filepath.Join(j.Dir(id), recordName)); err != nil {
		return err
	}
	_ = os.Remove(j.markerPath(id))
	return os.RemoveAll(j.Dir(id))
}
