package inventory

import (
	"encoding/json"
	"strings"

	"github.com/tfsurgeon/tfsurgeon/internal/base/table"
	"github.com/tfsurgeon/tfsurgeon/statefile"
)

// The columns of a table, which are also the keys of a JSON object.
const (
	address = iota
	resourceType
	name
	id
	identity
	provider
)

var format = table.Format{
	Columns: []table.Column{
		address: {Headings: []table.Heading{
			table.Named("terraformaddress", "tfaddress"), table.Named("address", "resourceaddress", "addr"), table.Named("to"),
		}},
		resourceType: {Headings: []table.Heading{table.Named("terraformtype", "tftype"), table.Named("type", "resourcetype")}},
		name:         {Headings: []table.Heading{table.Named("terraformname", "tfname"), table.Named("name"), table.Named("resourcename")}},
		id:           {Headings: []table.Heading{table.Named("importid"), table.Named("id", "resourceid")}, AnyText: true},
		identity:     {Headings: []table.Heading{table.Named("identity")}},
		provider:     {Headings: []table.Heading{table.Named("provider")}},
	},
	Required: [][]int{{address, resourceType}, {id, identity}},
	IsValue:  isAddress,
	MaxRows:  MaxRows,
}

func isAddress(cell string) bool {
	if !strings.Contains(cell, ".") {
		return false
	}
	addr, err := statefile.ParseAddr(cell)
	return err == nil && strings.Contains(addr.Type, "_")
}

// rowOf takes a value for each column.
func rowOf(values []string) Row {
	row := Row{Address: values[address], Type: values[resourceType], Name: values[name], ID: values[id], Provider: values[provider]}
	if values[identity] != "" {
		row.Identity = json.RawMessage(values[identity])
	}
	return row
}
