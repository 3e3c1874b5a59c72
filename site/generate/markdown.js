// Turns the Markdown of docs/ into HTML whose links work within the site.
import { dirname, join, relative } from "node:path";
import Slugger from "github-slugger";
import { Marked } from "marked";

/** @param {string} text */
export const escape = (text) => text.replace(/[&<>"]/g, (one) => `&#${one.charCodeAt(0)};`);

/**
 * Gives a converter for the file `source`, whose HTML will lie in `folder` of the site.
 * @type {(source: string, folder: string) => Marked}
 */
export function markdownFor(source, folder) {
  const slugger = new Slugger();
  return new Marked({
    renderer: {
      heading({ tokens, depth, text }) {
        const title = this.parser.parseInline(tokens);
        return `<h${depth} id="${slugger.slug(text)}">${title}</h${depth}>\n`;
      },
      link({ href, tokens }) {
        const text = this.parser.parseInline(tokens);
        if (/^(https:|#)/.test(href)) return `<a href="${escape(href)}">${text}</a>`;
        const target = join(dirname(source), href);
        // The site has the manual, but not the sources that it points to.
        if (!/^docs\/.*\.(md|png|svg)(#|$)/.test(target)) return text;
        const address = relative(folder, target).replace(/\.md(?=#|$)/, ".html");
        return `<a href="${escape(address)}">${text}</a>`;
      },
    },
  });
}
