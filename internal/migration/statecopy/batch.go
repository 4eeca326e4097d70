package statecopy

import (
	"context"
	"errors"
	"fmt"
	"sync"
)

// Row is one migration of a batch. Its Migration is nil if it could not be resolved.
type Row struct {
	Request   Request
	Migration *Migration
	Err       error
}

// Batch is many migrations, of which one's failure does not stop the rest.
type Batch struct {
	Rows        []*Row
	Parallelism int
	// Progress, unless nil, is told of each row that a stage has finished, from one goroutine at a time.
	Progress func(done, total int, row *Row)
}

// Check resolves and checks every row. A row's own failure goes to its Err; the
// error is for rows that get in each other's way, and then none may run.
func (b *Batch) Check(ctx context.Context, opts Options) error {
	if err := b.resolve(ctx, opts); err != nil {
		return err
	}
	b.each(ctx, b.Progress, func(row *Row) error { return row.Migration.Check(ctx) })
	return ctx.Err()
}

func (b *Batch) resolve(ctx context.Context, opts Options) error {
	b.each(ctx, nil, func(row *Row) (err error) {
		row.Migration, err = Resolve(ctx, opts, row.Request)
		return err
	})
	return b.conflicts()
}

// Run runs the rows that passed Check.
func (b *Batch) Run(ctx context.Context) {
	b.each(ctx, b.Progress, func(row *Row) error { return row.Migration.Run(ctx) })
}

// each calls do for the rows that have not failed.
func (b *Batch) each(ctx context.Context, progress func(int, int, *Row), do func(*Row) error) {
	queue := make(chan *Row, len(b.Rows))
	for _, row := range b.Rows {
		if row.Err == nil {
			queue <- row
		}
	}
	close(queue)
	var workers sync.WaitGroup
	var mu sync.Mutex
	done := 0
	total := len(queue)
	for range min(max(b.Parallelism, 1), total) {
		workers.Go(func() {
			for row := range queue {
				row.Err = ctx.Err()
				if row.Err == nil {
					row.Err = do(row)
				}
				mu.Lock()
				done++
				if progress != nil {
					progress(done, total, row)
				}
				mu.Unlock()
			}
		})
	}
	workers.Wait()
}

// conflicts finds states that two rows name, however they spell them.
func (b *Batch) conflicts() error {
	type use struct {
		row  *Row
		role string
	}
	uses := map[string]use{}
	var problems []error
	for _, row := range b.Rows {
		if row.Migration == nil {
			continue
		}
		claim := func(location, role string) {
			if first, taken := uses[location]; !taken {
				uses[location] = use{row, role}
			} else if first.row != row {
				problems = append(problems, fmt.Errorf("%s: its %s, %s, is also the %s of %s", row.Request.Origin, role, location, first.role, first.row.Request.Origin))
			}
		}
		for _, step := range row.Migration.Steps {
			claim(step.Source.Store.Location(), "source")
			claim(step.Destination.Store.Location(), "destination")
		}
	}
	if len(problems) > 0 {
		return fmt.Errorf("a list or a set may name each state only once:\n%w", errors.Join(problems...))
	}
	return nil
}
