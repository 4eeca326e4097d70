package locate

import "github.com/tfsurgeon/tfsurgeon/internal/backend/azurerm"

func init() { drivers = append(drivers, azurerm.Driver) }
