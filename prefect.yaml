name: retenu
