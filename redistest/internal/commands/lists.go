package commands

func listCommands() []command {
	return []command{}
}
