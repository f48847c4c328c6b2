globalThis.process = { env: {} }; // Vuetify reads it, and its own template has Vite define it so
