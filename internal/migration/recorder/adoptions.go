package recorder

import (
	"context"
	"errors"
	"io/fs"
	"path/filepath"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/engine"
	"github.com/tfsurgeon/tfsurgeon/internal/base/textenc"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/verb"
	"github.com/tfsurgeon/tfsurgeon/internal/migration/script"
	"github.com/tfsurgeon/tfsurgeon/internal/session"
	"github.com/tfsurgeon/tfsurgeon/internal/store/locate"
	"github.com/tfsurgeon/tfsurgeon/internal/write/txn"
)

// AdoptionScript adopts the objects that no import block can. It lies in the directory in which the command runs.
const AdoptionScript = "adopt.hcl"

// Adoptions returns AdoptionScript with an action added for each request that it lacks.
func Adoptions(ctx context.Context, sess *session.Session, reader script.Reader, target locate.Target, requests []engine.Request) (txn.File, error) {
	sides, err := Sides(sess, []locate.Target{target})
	if err != nil {
		return txn.File{}, err
	}
	path, err := filepath.Abs(sess.InputPath(AdoptionScript))
	if err != nil {
		return txn.File{}, err
	}
	base, err := textenc.MaxScript.ReadFile(path)
	recorded := map[string]bool{}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		base = []byte{}
	case err != nil:
		return txn.File{}, err
	default:
		existing, err := reader.Parse(path, base)
		if err := errors.Join(err, CheckPending(ctx, sess, reader, path)); err != nil {
			return txn.File{}, err
		}
		for _, action := range existing.Actions {
			if action.Adopt != nil {
				recorded[action.Adopt.Address] = true
			}
		}
	}
	file := txn.File{Path: path, Content: base, Base: base}
	for _, request := range requests {
		if recorded[request.Address] {
			continue
		}
		longer, read, err := reader.Append(path, file.Content, sides, script.ActionWords("adopt", wordsOf(request)))
		if err != nil {
			return txn.File{}, err
		}
		if len(read.Actions[len(read.Actions)-1].Secrets) > 0 {
			return txn.File{}, ErrSecret
		}
		file.Content = longer
	}
	return file, nil
}

func wordsOf(request engine.Request) verb.Words {
	words := verb.Words{Operands: []string{request.Address, request.ID}, Flags: []string{"--mode=skeleton"}}
	add := func(flag string, values ...string) {
		for _, value := range values {
			if value != "" {
				words.Flags = append(words.Flags, "--"+flag+"="+value)
			}
		}
	}
	add("like", request.Like)
	add("set", request.Set...)
	add("allow-unread-value", request.AllowUnread...)
	add("allow-update", request.AllowUpdate...)
	return words
}
