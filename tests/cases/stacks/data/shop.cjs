// Asks for its priority, from two functions of its own.
const os = require('os');
function receipt() { return os.getPriority(); }
function checkout() { return receipt() + 1; }
for (let i = 0; i < 20; i++) checkout();
