package interrupt

import (
	"context"
	"errors"
	"io"
	"io/fs"
)

// Reader returns a reader that gives up when ctx ends, since a read of standard input cannot itself be cancelled.
func Reader(ctx context.Context, r io.Reader) io.Reader { return interruptible{ctx, r} }

type interruptible struct {
	ctx context.Context
	r   io.Reader
}

// Stat lets a file that is too large be refused unread.
func (in interruptible) Stat() (fs.FileInfo, error) {
	if file, isFile := in.r.(fs.File); isFile {
		return file.Stat()
	}
	return nil, errors.ErrUnsupported
}

func (in interruptible) Read(p []byte) (int, error) {
	if err := in.ctx.Err(); err != nil {
		return 0, err
	}
	var n int
	// An abandoned read must not write into the caller's buffer.
	buffer := make([]byte, min(len(p), 64<<10))
	done := make(chan error, 1)
	go func() {
		var err error
		n, err = in.r.Read(buffer)
		done <- err
	}()
	select {
	case err := <-done:
		return copy(p, buffer[:n]), err
	case <-in.ctx.Done():
		return 0, in.ctx.Err()
	}
}
