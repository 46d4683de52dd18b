import js from "@eslint/js";
import globals from "globals";

const MARKUP = "Set text with textContent or dom.js, so that a user's name cannot become markup.";

export default [
  js.configs.recommended,
  {
    languageOptions: { globals: { ...globals.browser, ...globals.worker } },
    rules: {
      eqeqeq: "error",
      "no-eval": "error",
      "no-implied-eval": "error",
      "no-var": "error",
      "prefer-const": "error",
      "no-restricted-properties": [
        "error",
        ...["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({ property, message: MARKUP })),
      ],
    },
  },
  { files: ["**/*.mjs", "**/*.cjs", "**/testdata/**", "**/*.test.js"], languageOptions: { globals: globals.node } },
];
