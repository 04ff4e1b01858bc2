// What a person types with.

/**
 * Whether a key belongs to an input method. Safari ends the composition before the key that confirms it arrives, and
 * marks that key with 229.
 * @param {KeyboardEvent} event
 */
export const isComposing = (event) => event.isComposing || event.keyCode === 229;

/** On a phone, focusing a text box brings the keyboard up over what is to be read. */
export const hasScreenKeyboard = () => matchMedia("(pointer: coarse)").matches;
