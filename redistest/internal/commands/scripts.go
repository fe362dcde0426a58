package commands

func scriptCommands() []command {
	return []command{}
}
