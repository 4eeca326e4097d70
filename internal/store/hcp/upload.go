package hcp

import (
	"context"
	"crypto/md5"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"net/http"

	tfe "github.com/hashicorp/go-tfe"

	"github.com/tfsurgeon/tfsurgeon/internal/store/rest"
)

// summary is what the server is told about a state, beside its bytes.
type summary struct {
	Serial           *int64
	Lineage          string
	TerraformVersion string `json:"terraform_version"`
	Outputs          map[string]output
}

// output has the same form in a state and in `terraform show -json`, which is what the server wants.
type output struct {
	Sensitive bool            `json:"sensitive"`
	Value     json.RawMessage `json:"value,omitempty"`
	Type      json.RawMessage `json:"type,omitempty"`
}

func summarise(data []byte) (summary, error) {
	s := summary{Outputs: map[string]output{}}
	if json.Unmarshal(data, &s) != nil || s.Serial == nil {
		return summary{}, errors.New("a workspace takes only a state that parses and has a serial")
	}
	return s, nil
}

func uploadOptions(stored, data []byte) (*tfe.StateVersionCreateOptions, error) {
	next, err := summarise(data)
	if err != nil {
		return nil, err
	}
	outputs, err := json.Marshal(next.Outputs)
	if err != nil {
		return nil, err
	}
	// The transaction has decided that this state replaces that one. The server's own checks stay on for any ordinary write.
	before, err := summarise(stored)
	follows := err == nil && before.Lineage == next.Lineage && *before.Serial < *next.Serial
	return &tfe.StateVersionCreateOptions{
		Serial:           next.Serial,
		Lineage:          &next.Lineage,
		MD5:              tfe.String(fmt.Sprintf("%x", md5.Sum(data))),
		Force:            tfe.Bool(len(stored) > 0 && !follows),
		State:            tfe.String(base64.StdEncoding.EncodeToString(data)),
		JSONStateOutputs: tfe.String(base64.StdEncoding.EncodeToString(outputs)),
	}, nil
}

// upload stores a new version, and returns its ID once it is the current one. The state travels
// within the request where it fits, so that a crash cannot leave a version that waits for its content.
func (s *store) upload(ctx context.Context, w workspace, stored, data []byte) (string, error) {
	options, err := uploadOptions(stored, data)
	if err != nil {
		return "", err
	}
	var answer document[stateVersion]
	err = s.api.send(ctx, http.MethodPost, w.path("state-versions"), options, &answer)
	if rest.Status(err) == http.StatusRequestEntityTooLarge {
		options.State = nil
		err = s.api.send(ctx, http.MethodPost, w.path("state-versions"), options, &answer)
		if err == nil {
			_, err = s.api.transfer(ctx, http.MethodPut, answer.Data.Attributes.UploadURL, data)
		}
	}
	if err != nil {
		return "", err
	}
	return answer.Data.ID, s.await(ctx, answer.Data)
}

var errPending = errors.New("the server has not finished taking in the new version, and may yet do so")

func (s *store) await(ctx context.Context, version stateVersion) error {
	if version.Attributes.Status != "pending" {
		return nil
	}
	isPending := func(err error) bool { return errors.Is(err, errPending) }
	return pendingPauses.Do(ctx, isPending, func() error {
		var answer document[stateVersion]
		if err := s.api.get(ctx, "state-versions/"+version.ID, nil, &answer); err != nil {
			return err
		}
		switch answer.Data.Attributes.Status {
		case "pending":
			return errPending
		case "discarded":
			return errors.New("the server discarded the new version")
		}
		return nil
	})
}
