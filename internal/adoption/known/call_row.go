package known

import "strings"

// row is one line of the table of Calls. Its methods only spell the table.
type row struct {
	resourceType string
	route        Route
}

// ask takes a request of the form "API OPERATION", followed by "METHOD PATH" for a REST protocol.
func ask(resourceType, request string, paging Paging, items string, formats ...Template) row {
	words := strings.Fields(request)
	call := &Call{API: words[0], Operation: words[1], Paging: paging}
	if len(words) > 2 {
		call.Method = words[2]
		call.Path = Template(words[3])
	}
	return row{resourceType, Route{Call: call, Items: items, IDs: formats, Arguments: map[string]any{}, When: Conditions{}, Only: Conditions{}}}
}

func (r row) under(parent string) row {
	r.route.Parent = parent
	return r
}

func (r row) when(pathInParent, condition string) row {
	r.route.When[pathInParent] = condition
	return r
}

func (r row) with(argument string, value any) row {
	r.route.Arguments[argument] = value
	return r
}

func (r row) only(pathInItem, condition string) row {
	r.route.Only[pathInItem] = condition
	return r
}

func (r row) in(region string) row {
	r.route.Call.Region = region
	return r
}

func (r row) partial() row {
	r.route.Partial = true
	return r
}
