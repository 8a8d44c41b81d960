web: bin/musette serve
