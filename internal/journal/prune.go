package journal

import (
	"errors"
	"os"
	"time"
)

// Retention says which finished transactions to keep. One that either rule keeps is kept.
type Retention struct {
	Newest int           // the latest committed ones of each state
	Age    time.Duration // those younger than this
}

// abandonedAfter is far longer than any Start takes.
const abandonedAfter = 24 * time.Hour

// Prune deletes transactions with their copies, so they can no longer be undone,
// and returns them. It never deletes one that is pending, superseded or unreadable.
func (j *Journal) Prune(keep Retention) ([]*Record, error) {
	records, err := j.List("")
	var removed []*Record
	newer := map[string]int{}
	for _, r := range records {
		kept := r.Status != Committed && r.Status != Aborted || time.Since(r.Time) < keep.Age
		if r.Status == Committed {
			for _, state := range r.States {
				kept = kept || newer[state.Location] < keep.Newest
				newer[state.Location]++
			}
		}
		if kept {
			continue
		}
		if removeErr := j.remove(r.ID); removeErr != nil {
			return removed, errors.Join(err, removeErr)
		}
		removed = append(removed, r)
	}
	return removed, errors.Join(err, j.removeAbandoned())
}

// removeAbandoned deletes the copies of transactions that crashed before they had a record.
func (j *Journal) removeAbandoned() error {
	ids, err := idsIn(j.Dir(""))
	for _, id := range ids {
		if info, statErr := os.Stat(j.Dir(id)); statErr == nil && !j.recorded(id) && time.Since(info.ModTime()) > abandonedAfter {
			err = errors.Join(err, j.remove(id))
		}
	}
	return err
}
