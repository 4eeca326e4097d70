package awscall

import (
	"cmp"
	"encoding/xml"
	"errors"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/adoption/known"
	"github.com/tfsurgeon/tfsurgeon/internal/base/jsonspan"
)

// errForeign keeps a proxy's page from passing for an empty list.
var errForeign = errors.New("the answer is not in the form of that API")

// readPage gives a successful answer as a JSON object.
func readPage(call *known.Call, body []byte) (jsonspan.Value, error) {
	protocol := known.APIs()[call.API].Protocol
	if protocol == known.JSON10 || protocol == known.JSON11 || protocol == known.RestJSON {
		page, err := jsonspan.Parse(body)
		if err != nil || page.Kind() != jsonspan.Object {
			return nil, errForeign
		}
		return page, nil
	}
	var root element
	if xml.Unmarshal(body, &root) != nil {
		return nil, errForeign
	}
	name := root.XMLName.Local
	isAnswer := strings.HasSuffix(name, "Response") || strings.HasSuffix(name, "Result") || strings.HasSuffix(name, "List")
	if !isAnswer || name == "ErrorResponse" {
		return nil, errForeign
	}
	if protocol != known.Query {
		return root.asJSON(), nil
	}
	result := root.asJSON().Key(call.Operation + "Result")
	if result == nil {
		return nil, errForeign
	}
	return result, nil
}

// readRefusal gives the code and the message of a failure. The code is "" where the answer is not AWS's own.
func readRefusal(errorType string, body []byte) (code, message string) {
	if answer, err := jsonspan.Parse(body); err == nil {
		code = cmp.Or(errorType, answer.Field("__type").Str(), answer.Field("code").Str())
		code, _, _ = strings.Cut(code, ":")
		return code[strings.LastIndex(code, "#")+1:], answer.Field("message").Str()
	}
	var root element
	_ = xml.Unmarshal(body, &root) // Anything else has no code.
	answer := root.asJSON()
	failure := answer.Query("Error")
	if failure == nil {
		failure = answer.Query("Errors.Error")
	}
	return failure.Query("Code").Str(), failure.Query("Message").Str()
}

// element is any piece of XML.
type element struct {
	XMLName  xml.Name
	Text     string    `xml:",chardata"`
	Children []element `xml:",any"`
}

// asJSON gives a string, or an object in which a name that is repeated has a list.
func (e element) asJSON() jsonspan.Value {
	if len(e.Children) == 0 {
		return jsonspan.Quote(strings.TrimSpace(e.Text))
	}
	var names []string
	byName := map[string][]jsonspan.Value{}
	for _, child := range e.Children {
		name := child.XMLName.Local
		if byName[name] == nil {
			names = append(names, name)
		}
		byName[name] = append(byName[name], child.asJSON())
	}
	members := make([]jsonspan.Member, len(names))
	for i, name := range names {
		members[i] = jsonspan.Member{Key: name, Value: byName[name][0]}
		if len(byName[name]) > 1 {
			members[i].Value = jsonspan.NewArray(byName[name]...)
		}
	}
	return jsonspan.NewObject(members...)
}
