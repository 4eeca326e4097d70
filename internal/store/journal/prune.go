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

// Expired returns the transactions that Prune would delete: never one that is pending, superseded or unreadable.
func (j *Journal) Expired(keep Retention) (expired []*Record, err error) {
	records, err := j.List("")
	newer := map[string]int{}
	for _, r := range records {
		kept := (r.Status != Committed && r.Status != Aborted) || time.Since(r.Time) < keep.Age
		if r.Status == Committed {
			for _, state := range r.States {
				kept = kept || newer[state.Location] < keep.Newest
				newer[state.Location]++
			}
		}
		if !kept {
			expired = append(expired, r)
		}
	}
	return expired, err
}

// Prune deletes the Expired transactions with their copies, so they can no longer be undone, and returns them.
func (j *Journal) Prune(keep Retention) (removed []*Record, err error) {
	expired, err := j.Expired(keep)
	for _, r := range expired {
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
