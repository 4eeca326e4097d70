// Package otherstates reads the states that may manage an object already: other workspaces, the root
// modules of the same repository, and those that the user names.
//
// Another root module's state is found through the backend that init recorded there, or else through its backend
// block, completed by each *.tfbackend file in its folder or one level below. It is only read: no lock is taken,
// and Terraform is not run there. A folder that a module block calls is a child module unless it has a state.
package otherstates
