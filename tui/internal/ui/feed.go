package ui

import (
	"sync"
	"time"
)

// Feed carries a job's changes to a screen in batches, since each message costs a frame.
type Feed struct {
	job *Job

	mu      sync.Mutex
	waiting []func()
}

// Feed returns one for the job's Work, whose result must start with its Flush.
func (j *Job) Feed() *Feed { return &Feed{job: j} }

// Add has change run soon on the program's goroutine, after those added before it.
func (f *Feed) Add(change func()) {
	const interval = 40 * time.Millisecond
	f.mu.Lock()
	defer f.mu.Unlock()
	if len(f.waiting) == 0 {
		time.AfterFunc(interval, func() { f.job.Post(f.Flush) })
	}
	f.waiting = append(f.waiting, change)
}

// Flush runs the changes that wait. It belongs to the program's goroutine.
func (f *Feed) Flush() {
	f.mu.Lock()
	changes := f.waiting
	f.waiting = nil
	f.mu.Unlock()
	for _, change := range changes {
		change()
	}
}
