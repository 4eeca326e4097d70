package s3

import (
	"bytes"
	"context"
	"fmt"
	"net/http"
	"time"

	"github.com/aws/aws-sdk-go-v2/aws"
	"github.com/aws/aws-sdk-go-v2/service/s3"
	"github.com/aws/smithy-go"

	"github.com/tfsurgeon/tfsurgeon/internal/base/backoff"
	"github.com/tfsurgeon/tfsurgeon/internal/store/backend"
)

// locker is one of Terraform's two ways to lock. Its methods return the SDK's errors.
type locker interface {
	fmt.Stringer
	kind() string
	// create fails its condition if the lock is held.
	create(ctx context.Context, info []byte, w *attemptWatcher) error
	// find returns nil if the lock is free.
	find(ctx context.Context) (*foundLock, error)
}

type foundLock struct {
	id     string
	holder *backend.LockInfo
	// remove spares a lock that has changed hands since, as far as the server can tell.
	remove func(context.Context) error
}

// newFoundLock names an unreadable lock after its content and place.
func newFoundLock(info []byte, place string, remove func(context.Context) error) *foundLock {
	if holder := backend.ParseLockInfo(info); holder != nil {
		return &foundLock{holder.ID, holder, remove}
	}
	return &foundLock{backend.UnreadableLockID(append([]byte(place+"\x00"), info...)), nil, remove}
}

// lockers lists those in use, in the order that Terraform takes them.
func (s *store) lockers(c *clients) (lockers []locker) {
	if s.lockFile {
		lockers = append(lockers, lockFile{s, c})
	}
	if s.table != "" {
		lockers = append(lockers, lockRow{row{c.dynamodb, s.table, s.path(), "Info"}})
	}
	return lockers
}

type lockFile struct {
	store   *store
	clients *clients
}

func (l lockFile) key() string    { return l.store.object + ".tflock" }
func (l lockFile) kind() string   { return "lock file" }
func (l lockFile) String() string { return "lock file s3://" + l.store.name + "/" + l.key() }

func (l lockFile) create(ctx context.Context, info []byte, w *attemptWatcher) error {
	in := l.store.upload(l.key(), info, l.store.uploads.lockTags)
	in.IfNoneMatch = new("*")
	_, err := l.clients.s3.PutObject(ctx, in, w.onS3)
	if l.store.lockAnyway && conditionUnsupported(err) {
		return l.createUnconditionally(ctx, info, w)
	}
	return err
}

// settleTime lets the write of a rival, who also found the lock free, land before the file is read back.
const settleTime = time.Second

func (l lockFile) createUnconditionally(ctx context.Context, info []byte, w *attemptWatcher) error {
	if err := l.checkFreeOr(ctx, nil); err != nil {
		return err
	}
	if _, err := l.clients.s3.PutObject(ctx, l.store.upload(l.key(), info, nil), w.onS3); err != nil {
		return err
	}
	if err := backoff.Pause(ctx, settleTime); err != nil {
		return err
	}
	return l.checkFreeOr(ctx, info)
}

// checkFreeOr fails as a condition would if the file exists, unless it holds info.
func (l lockFile) checkFreeOr(ctx context.Context, info []byte) error {
	file, err := l.store.get(ctx, l.clients, l.key(), nil)
	if err == nil && file.exists && !bytes.Equal(file.data, info) {
		return &smithy.GenericAPIError{Code: "ConditionalRequestConflict", Message: "the lock is someone else's"}
	}
	return err
}

func (l lockFile) find(ctx context.Context) (*foundLock, error) {
	file, err := l.store.get(ctx, l.clients, l.key(), nil)
	if err != nil || !file.exists {
		return nil, err
	}
	return newFoundLock(file.data, fmt.Sprint(l, file.modified.Unix()), func(ctx context.Context) error {
		// Some stores ignore the condition, so a blind retry could delete the next holder's file.
		once := func(o *s3.Options) { o.Retryer = aws.NopRetryer{} }
		in := s3.DeleteObjectInput{Bucket: &l.store.name, Key: new(l.key()), IfMatch: file.etag}
		_, err := l.clients.s3.DeleteObject(ctx, &in, once)
		// Some stores fail every If-Match on a delete, even with the ETag that they gave.
		mayBeFalse := l.store.compatible() && statusOf(err) == http.StatusPreconditionFailed
		falselyRefused := mayBeFalse && l.holds(ctx, file.data)
		if conditionUnsupported(err) || falselyRefused {
			in.IfMatch = nil
			_, err = l.clients.s3.DeleteObject(ctx, &in, once)
		}
		return err
	}), nil
}

func (l lockFile) holds(ctx context.Context, info []byte) bool {
	file, err := l.store.get(ctx, l.clients, l.key(), nil)
	return err == nil && file.exists && bytes.Equal(file.data, info)
}

// possibleLockFile is one that the team may not use, and so may have no right to read.
type possibleLockFile struct{ lockFile }

func (l possibleLockFile) find(ctx context.Context) (*foundLock, error) {
	found, err := l.lockFile.find(ctx)
	if errorCode(err) == "AccessDenied" {
		return nil, nil
	}
	return found, err
}

type lockRow struct{ row }

func (l lockRow) kind() string { return "DynamoDB row" }

func (l lockRow) create(ctx context.Context, info []byte, w *attemptWatcher) error {
	return l.put(ctx, string(info), rowAbsent, w.onDynamoDB)
}

func (l lockRow) find(ctx context.Context) (*foundLock, error) {
	value, exists, err := l.get(ctx)
	if err != nil || !exists {
		return nil, err
	}
	return newFoundLock([]byte(textOf(value)), l.String(), func(ctx context.Context) error { return l.deleteHolding(ctx, value) }), nil
}
