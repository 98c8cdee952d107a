// Keeps a form from being sent twice, and keeps what was typed into one form while another is sent.
const DRAFTS = 'locmend drafts';
const drafted = [...document.querySelectorAll('form[data-draft]')];
const fieldsOf = (form) => [...form.querySelectorAll('input, textarea')];
const typedIn = (field) => (field.type === 'checkbox' ? field.checked : field.value);
const servedIn = (field) => (field.type === 'checkbox' ? field.defaultChecked : field.defaultValue);
const isUnsaved = (field) => typedIn(field) !== servedIn(field) || field.hasAttribute('aria-invalid');

// By the second click of a double click, another row or another page may lie under the pointer.
document.addEventListener('click', (event) => {
  if (event.detail > 1 && event.target.closest('button, a.action')) event.preventDefault();
});

document.addEventListener('submit', (event) => {
  const others = drafted.filter((form) => form !== event.target && fieldsOf(form).some(isUnsaved));
  const drafts = others.map((form) => [form.id, Object.fromEntries(fieldsOf(form).map((it) => [it.name, typedIn(it)]))]);
  if (drafts.length) sessionStorage.setItem(DRAFTS, JSON.stringify(Object.fromEntries(drafts)));
});

function restore(form, draft) {
  for (const field of fieldsOf(form).filter((it) => it.name in draft)) {
    field[field.type === 'checkbox' ? 'checked' : 'value'] = draft[field.name];
  }
  const note = { className: 'notice doubtful', textContent: 'Your changes to this form are not saved yet.' };
  form.prepend(Object.assign(document.createElement('p'), note));
}

const drafts = JSON.parse(sessionStorage.getItem(DRAFTS) ?? '{}');
// The sign-in page may come in between.
if (drafted.length) sessionStorage.removeItem(DRAFTS);
for (const form of drafted.filter((it) => drafts[it.id])) restore(form, drafts[form.id]);
document.querySelector('[aria-invalid]')?.focus();
