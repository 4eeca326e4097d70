package locks

import (
	"fmt"
	"io"
	"strconv"
	"time"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// Report is the JSON of a state's locks.
type Report struct {
	Location string   `json:"location"`
	Locked   bool     `json:"locked"`
	Locks    []Lock   `json:"locks"`
	Caveats  []string `json:"caveats"`
}

// Lock is the JSON of one lock.
type Lock struct {
	ID         string           `json:"id"`
	Kind       string           `json:"kind"`
	Readable   bool             `json:"readable"`
	Leftover   bool             `json:"leftover,omitempty"`
	Who        string           `json:"who,omitempty"`
	Operation  string           `json:"operation,omitempty"`
	Info       string           `json:"info,omitempty"`
	Version    string           `json:"version,omitempty"`
	Created    time.Time        `json:"created,omitzero"`
	AgeSeconds *int64           `json:"age_seconds,omitempty"`
	Liveness   backend.Liveness `json:"liveness"`
	Evidence   string           `json:"evidence"`
}

func describe(held backend.HeldLock) Lock {
	lock := Lock{ID: held.ID, Kind: held.Kind, Leftover: held.Leftover, Liveness: held.Liveness, Evidence: held.Evidence}
	holder := held.Holder
	if holder == nil {
		return lock
	}
	lock.Readable = true
	lock.Who = holder.Who
	lock.Operation = holder.Operation
	lock.Info = backend.WithoutStamp(holder.Info)
	lock.Version = holder.Version
	lock.Created = holder.Created
	if !holder.Created.IsZero() {
		age := max(time.Since(holder.Created), 0) // The holder's clock may be ahead.
		lock.AgeSeconds = new(int64(age.Seconds()))
	}
	return lock
}

// Cells are the ID, kind, holder, operation, time, liveness, and whether it is only left over.
func (lock Lock) Cells() []string {
	created := ""
	if !lock.Created.IsZero() {
		created = lock.Created.UTC().Format(time.RFC3339)
	}
	return []string{lock.ID, lock.Kind, lock.Who, lock.Operation, created, string(lock.Liveness), strconv.FormatBool(lock.Leftover)}
}

// Report describes the locks.
func (f Found) Report() Report {
	report := Report{Location: f.Target.Store.Location(), Locked: f.Held(), Caveats: backend.CaveatsOf(f.Target.Store)}
	for _, lock := range f.Locks {
		report.Locks = append(report.Locks, describe(lock))
	}
	return report
}

// Print says whether the state is locked, and all that is known of each lock.
func (f Found) Print(out io.Writer) error {
	report := f.Report()
	status := "is locked"
	if !report.Locked {
		status = "is not locked"
		for _, caveat := range report.Caveats {
			f.sess.Warnf("%s", caveat)
		}
	}
	fmt.Fprintf(out, "%s %s.\n", termtext.Line(f.sess.ShortPath(report.Location)), status)
	for _, lock := range report.Locks {
		fmt.Fprintln(out)
		if err := lock.print(out); err != nil {
			return err
		}
	}
	return nil
}

func (lock Lock) print(out io.Writer) error {
	var table termtext.Table
	row := func(name, value string) {
		if value != "" {
			table.Row(name+":", value)
		}
	}
	row("ID", lock.ID)
	row("Kind", lock.Kind)
	if !lock.Readable {
		row("Holder", "not recorded, or unreadable")
	}
	row("Holder", lock.Who)
	row("Operation", lock.Operation)
	row("Info", lock.Info)
	row("Version", lock.Version)
	if lock.AgeSeconds != nil {
		row("Age", fmt.Sprintf("%s (since %s)", time.Duration(*lock.AgeSeconds)*time.Second, lock.Created.Local().Format(time.RFC3339)))
	}
	row("Holder is", string(lock.Liveness)+": "+lock.Evidence)
	return table.Write(out)
}
