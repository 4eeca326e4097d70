package operate

import (
	"context"
	"errors"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/termtext"
	"github.com/tfsurgeon/tfsurgeon/internal/edit/op"
	"github.com/tfsurgeon/tfsurgeon/internal/stateformat/provideraddr"
	"github.com/tfsurgeon/tfsurgeon/statefile"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/stage"
	"github.com/tfsurgeon/tfsurgeon/tui/internal/ui"
)

const providerHint = "Type another source, such as example.com/acme/aws, which keeps each alias,\nor another configuration, such as aws.west."

type rebinder struct{ addresses []string }

func (o *operator) rebind(sel ui.Selection) {
	s := o.host.Stage()
	r := rebinder{outermost(sel.Addresses)}
	o.host.Block("Reading", func(context.Context, *ui.Job) (func(), error) {
		if _, err := s.Draft(); err != nil {
			return nil, err
		}
		used := providersOf(objectsAt(s.Working, r.addresses))
		known := providersOf(s.Working.Objects())
		if len(used) == 0 {
			return nil, errors.New("nothing selected has a provider")
		}
		if config := configuration(s); config != nil {
			for _, ref := range config.Root.ProviderRefs() {
				known = append(known, ref.String())
			}
		}
		f := &form{operator: o, title: "Provider of " + termtext.Line(some(r.addresses)), step: r.step, preview: r.preview,
			from: newField("from ", used[0], used), to: newField("  to ", "", distinct(known))}
		return f.open, nil
	})
}

// providersOf spells each as a user would: by its source alone, unless it has an alias or a module.
func providersOf(objects []*statefile.Object) (names []string) {
	seen := map[[2]string]bool{}
	for _, o := range objects {
		if key := [2]string{o.Provider(), o.Addr().Type}; !seen[key] {
			seen[key] = true
			if address, err := provideraddr.Stored(o.Provider(), o.Addr().Type); err != nil {
				continue
			} else if address.Alias == "" && address.Module == "" {
				names = append(names, address.Source())
			} else {
				names = append(names, address.String())
			}
		}
	}
	return distinct(names)
}

func (r rebinder) step(from, to string) (stage.Step, error) {
	if from == "" || to == "" {
		return stage.Step{}, errors.New("type both providers")
	}
	return newStep("bind "+some(r.addresses)+" to provider "+to, op.ReplaceProvider{From: from, To: to, Addresses: r.addresses}), nil
}

func (r rebinder) preview(s *stage.Stage, from, to string) (string, error) {
	if from == "" || to == "" {
		return providerHint, nil
	}
	draft, err := s.Draft()
	if err == nil {
		err = draft.Apply(op.ReplaceProvider{From: from, To: to, Addresses: r.addresses})
	}
	if err != nil {
		return "", err
	}
	lines := []string{""}
	count := 0
	for _, o := range objectsAt(s.Working, r.addresses) {
		if now := draft.Editor.Object(o.Ref()).Provider(); now != o.Provider() {
			count++
			if count <= mostPreviewed {
				lines = append(lines, arrow(o.Ref().String(), now))
			}
		}
	}
	lines[0] = ui.Green.Render("Binds " + termtext.Count(count, "object") + ":")
	return strings.Join(lines, "\n"), nil
}
