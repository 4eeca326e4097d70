package awscall

import (
	"cmp"
	"encoding/json"
	"fmt"
	"net/http"
	"net/url"
	"strings"

	"github.com/aws/smithy-go/encoding/httpbinding"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
)

// request asks for one page. It is not yet signed.
type request struct {
	method string
	// path is escaped.
	path   string
	query  url.Values
	header http.Header
	body   []byte
}

// fillPath escapes each step alone, so that no value can lead to another operation.
func fillPath(path known.Template, scope []byte) (escaped string, filled bool) {
	steps := strings.Split(string(cmp.Or(path, "/")), "/")
	for i, step := range steps {
		text, hasValues := known.Template(step).Fill(scope)
		if !hasValues || text == "." || text == ".." {
			return "", false
		}
		steps[i] = httpbinding.EscapePath(text, true)
	}
	return strings.Join(steps, "/"), true
}

// newRequest spells a call in its API's protocol. The token is "" for the first page.
func newRequest(call *known.Call, path string, arguments map[string]any, token string) (request, error) {
	api := known.APIs()[call.API]
	r := request{method: cmp.Or(call.Method, http.MethodPost), path: path, query: url.Values{}, header: http.Header{}}
	if token != "" && call.Paging.InQuery {
		r.query.Set(call.Paging.Argument, token)
	} else if token != "" {
		arguments[call.Paging.Argument] = token
	}
	var err error
	switch api.Protocol {
	case known.Query, known.EC2:
		form := valuesOf(arguments)
		form.Set("Action", call.Operation)
		form.Set("Version", api.Version)
		r.header.Set("Content-Type", "application/x-www-form-urlencoded")
		r.body = []byte(form.Encode())
	case known.JSON10, known.JSON11:
		r.header.Set("Content-Type", "application/x-amz-json-"+strings.TrimPrefix(string(api.Protocol), "json "))
		r.header.Set("X-Amz-Target", api.Target+"."+call.Operation)
		r.body, err = json.Marshal(arguments)
	case known.RestJSON:
		r.header.Set("Accept", "application/json") // API Gateway answers in another form without it.
		if r.method == http.MethodGet {
			r.query = valuesOf(arguments)
			break
		}
		r.header.Set("Content-Type", "application/json")
		r.body, err = json.Marshal(arguments)
	case known.RestXML:
		r.query = valuesOf(arguments)
	}
	return r, err
}

func valuesOf(arguments map[string]any) url.Values {
	values := url.Values{}
	for name, value := range arguments {
		values.Set(name, fmt.Sprint(value))
	}
	return values
}
